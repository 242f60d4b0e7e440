"""The moves that logs show, for a diagram to light or to weight."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from yarnsm.diagrams.drawing import Move
from yarnsm.errors import YarnsmError
from yarnsm.releases import releases
from yarnsm.replay.ids import attempt_of, owner_of
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import AnyChart, Options
from yarnsm.replay.printable import printable
from yarnsm.replay.result import Finding
from yarnsm.replay.rules import describe_release
from yarnsm.replay.run import read_logs


class Moves(NamedTuple):
    counts: Counter[Move]
    is_path: bool
    """Whether they are those of the one entity that was asked for."""
    releases: Sequence[str]
    damage: Sequence[Finding]


def counted_moves(ledger: Ledger, machine: str) -> Counter[Move]:
    counts: Counter[Move] = Counter()
    for (name, source, _, target), count in ledger.arcs.items():
        if name == machine:
            counts[source, target] += count
    return counts


def releases_used(ledger: Ledger) -> list[str]:
    """The releases whose tables the logs were checked against."""
    labels = {label.partition(",")[0] for entry in ledger.inputs for label in entry.checked_against}
    return [release for release in releases() if describe_release(release) in labels]


def read_moves(
    paths: Sequence[str], machine: str, id: str | None, charts: Iterable[AnyChart]
) -> Moves:
    """All of a machine's moves; or those of one entity, or of the entities that belong to it."""

    def belongs(other: str) -> bool:
        return id in (other, owner_of(other), attempt_of(other))

    options = Options(charts=charts, keep=None if id is None else belongs)
    machine = options.machine_named(machine)
    try:
        result = (ledger := read_logs(paths, options)).result()
    except YarnsmError:
        if "-" in paths:
            raise
        # A bare log may not show which machine it is about. One that does may hold several.
        options = Options(machine=machine, charts=options.charts.values(), keep=options.keep)
        result = (ledger := read_logs(paths, options)).result()
    lives = (life for lives in ledger.histories.values() for life in lives)
    steps = [step for life in lives for step in life.steps if step.machine == machine]
    own = Counter((step.source, step.target) for step in steps)
    if not (counts := counted_moves(ledger, machine) if id is None else own):
        of = "" if id is None else f" of {printable(id)}"
        others = ", ".join(name for name, count in result.transitions.items() if count)
        hint = (
            f"; they have those of {others}"
            if others and not result.transitions.get(machine)
            else ""
        )
        raise YarnsmError(f"these logs have no {machine} transition{of}{hint}")
    damage = [finding for finding in result.findings if finding.kind == "damaged-file"]
    return Moves(counts, len({step.id for step in steps}) == 1, releases_used(ledger), damage)
