"""The caller's choices for one replay."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import field, frozen
from attrs.converters import optional

from yarnsm import releases
from yarnsm.errors import YarnsmError
from yarnsm.machine import Chart
from yarnsm.replay.records import Transition
from yarnsm.replay.result import Finding
from yarnsm.replay.selection import Selection

VIEWS = ("internal", "public", "sub-state")
ANY_RELEASE = "any"
STUCK_AFTER = 600.0


def _by_machine(
    charts: Iterable[Chart[Any, Any]] | Mapping[str, Chart[Any, Any]],
) -> Mapping[str, Chart[Any, Any]]:
    found: dict[str, Chart[Any, Any]] = {}
    for chart in charts.values() if isinstance(charts, Mapping) else charts:  # as evolve gives
        if found.setdefault(releases.machine_named(chart.name), chart) is not chart:
            raise YarnsmError(f"two charts were given for {chart.name}")
    return found


@frozen(kw_only=True)
class Options:
    hadoop: str | None = None
    machine: str | None = field(default=None, converter=optional(releases.machine_named))
    view: str | None = None
    charts: Mapping[str, Chart[Any, Any]] = field(default=(), converter=_by_machine)
    jobs: int | None = None
    stuck_after: float = STUCK_AFTER
    """The seconds after which a wait is a problem."""
    selection: Selection = field(factory=Selection)
    keep: Callable[[str], bool] | None = None
    """Picks the ids whose histories and details are kept. Others are checked and forgotten."""
    on_finding: Callable[[Finding], None] | None = None
    """Hears each finding from a pipe as soon as it is known."""
    on_transition: Callable[[Transition], None] | None = None
    on_progress: Callable[[int, int], None] | None = None
    """Hears how many chunks of daemon logs have been read, and about how many there are."""

    def __attrs_post_init__(self) -> None:
        if self.version is not None:
            releases.version_key(self.version)
        if self.view not in (None, *VIEWS):
            raise YarnsmError(f"no view is named {self.view!r}; use {', '.join(VIEWS)}")
        if self.jobs is not None and self.jobs < 1:
            raise YarnsmError(f"jobs must be 1 or more, not {self.jobs}")
        if not self.stuck_after >= 0:
            raise YarnsmError(f"stuck_after must be 0 or more seconds, not {self.stuck_after}")

    @property
    def version(self) -> str | None:
        """The one version that the caller named, if any."""
        return None if self.hadoop == ANY_RELEASE else self.hadoop
