"""Where each application ended up, over all its lives on all ResourceManagers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import define

from yarnsm.machine import Chart
from yarnsm.replay.records import Detail, Start, Transition
from yarnsm.replay.result import Application, Finding
from yarnsm.replay.times import is_before

ENDINGS = frozenset({"FINISHED", "FAILED", "KILLED"})
_UNCHANGED = ENDINGS | {"NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING"}
_FINAL_STATUSES = ENDINGS - {"FINISHED"} | {"SUCCEEDED", "UNDEFINED", "ENDED"}

# The app chart says the same, and a test holds the two together. It is repeated here because
# building the charts takes longer than checking most logs, and because REMOVING is 2.2's alone.
_PUBLIC: Mapping[str, str | None] = {
    **{state: state for state in _UNCHANGED},
    "FINISHING": "FINISHED",
    **dict.fromkeys(["FINAL_SAVING", "KILLING", "REMOVING"]),
}


def public_states(chart: Chart[Any, Any] | None) -> Mapping[str, str | None]:
    """What each state of an application shows; None is whatever showed before it."""
    if chart is None:
        return _PUBLIC
    own = {str(state): shown and str(shown) for state, shown in chart.public.items()}
    return {**_PUBLIC, **own}


@define
class _Standing:
    state: str | None = None
    last: Transition | None = None
    cut_by: Start | None = None
    summary_state: str | None = None
    final_status: str | None = None


class Applications:
    def __init__(self, chart: Chart[Any, Any] | None) -> None:
        self._public = public_states(chart)
        self._standings: dict[str, _Standing] = {}

    def follow(self, steps: list[Transition]) -> None:
        """Take the newest step of one life, unless another life is known to come after it."""
        step, state = steps[-1], self._shown(steps)
        standing = self._standing(step.id)
        if (last := standing.last) and not (len(steps) > 1 and last is steps[-2]):
            # Two hosts' clocks may differ, so an ending counts for more than a time.
            ends, ended = state in ENDINGS, standing.state in ENDINGS
            if ended and not ends and last.file != step.file:
                return
            if is_before(step.stamp, last.stamp) and (ended or not ends):
                return
        standing.state, standing.last, standing.cut_by = state, step, None

    def cut_off(self, last: Transition, restart: Start) -> None:
        standing = self._standing(last.id)
        if standing.last is last and standing.state not in ENDINGS:
            standing.cut_by = restart

    def summarise(self, summary: Detail) -> None:
        standing, fields = self._standing(summary.id), dict(summary.fields)
        if fields.get("state") in self._public:
            standing.summary_state = self._public[fields["state"]]
        if fields.get("finalStatus") in _FINAL_STATUSES:
            standing.final_status = fields["finalStatus"]

    def settle(self, id: str, state: str | None, final_status: str | None = None) -> None:
        """Take the word of an event log, whose one life of an application is all there is."""
        standing = self._standing(id)
        if state in ENDINGS or standing.state not in ENDINGS:
            standing.state, standing.final_status = state, final_status or standing.final_status

    def results(self) -> Iterator[Application]:
        for id, standing in self._standings.items():
            # Recovering a finished application logs its summary again, but no transition.
            silent = standing.state is None or standing.cut_by is not None
            state = (silent and standing.summary_state) or standing.state
            yield Application(id, state, standing.final_status)

    def cut_offs(self) -> Iterator[Finding]:
        """Known only at the end, since any later line or file may show a recovery."""
        for id, standing in self._standings.items():
            if standing.last and (start := standing.cut_by) and not standing.summary_state:
                yield Finding(
                    kind="cut-off",
                    id=id,
                    file=start.file,
                    line=start.line,
                    message=f"{id} was {standing.last.target} when the ResourceManager "
                    "restarted, and these logs don't show it recovered",
                )

    def _standing(self, id: str) -> _Standing:
        if id not in self._standings:
            self._standings[id] = _Standing()
        return self._standings[id]

    def _shown(self, steps: list[Transition]) -> str | None:
        for step in reversed(steps):
            for state in (step.target, step.source):
                if state not in self._public:
                    return None
                if shown := self._public[state]:
                    return shown
        return None
