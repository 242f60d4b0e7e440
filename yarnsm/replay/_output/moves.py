"""The moves that logs show, for a diagram to light or to weight."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from yarnsm.diagrams.drawing import Move
from yarnsm.errors import YarnsmError
from yarnsm.releases import releases
from yarnsm.replay._check.lives import Life
from yarnsm.replay._ids import attempt_of, owner_of
from yarnsm.replay._options import AnyChart, Options
from yarnsm.replay._printable import printable
from yarnsm.replay._rules import describe_release
from yarnsm.replay._run import read_logs
from yarnsm.replay.result import Finding, Result


class Moves(NamedTuple):
    counts: Counter[Move]
    is_path: bool
    """Whether they are those of the one entity that was asked for."""
    releases: Sequence[str]
    damage: Sequence[Finding]


def releases_used(result: Result) -> list[str]:
    """Return the releases whose tables the logs were checked against."""
    labels = {label.partition(",")[0] for entry in result.inputs for label in entry.checked_against}
    return [release for release in releases() if describe_release(release) in labels]


def read_moves(
    paths: Sequence[str], machine: str, id: str | None, charts: Iterable[AnyChart]
) -> Moves:
    """Return all of a machine's moves, or those of one entity and of its parts."""
    options = Options(charts=charts)
    machine = options.machine_named(machine)
    try:
        result, counts, lives = _read(paths, machine, id, options)
    except YarnsmError:
        if "-" in paths:
            raise
        # A bare log may not show which machine it is about. One that does may hold several.
        result, counts, lives = _read(paths, machine, id, evolve(options, machine=machine))
    steps = [
        step
        for life in lives
        for step in life.steps
        if step.machine == machine and step.source
        if id in (step.id, owner_of(step.id), attempt_of(step.id))
    ]
    if not (counts := counts if id is None else Counter(step[5:7] for step in steps)):
        of = "" if id is None else f" of {printable(id)}"
        others = ", ".join(name for name, count in result.transitions.items() if count)
        wrong_machine = others and not result.transitions.get(machine)
        hint = f"; they have those of {others}" if wrong_machine else ""
        raise YarnsmError(f"these logs have no {machine} transition{of}{hint}")
    damage = [finding for finding in result.findings if finding.kind == "damaged-file"]
    return Moves(counts, len({step.id for step in steps}) == 1, releases_used(result), damage)


def _read(
    paths: Sequence[str], machine: str, id: str | None, options: Options
) -> tuple[Result, Counter[Move], list[Life]]:
    with read_logs(paths, options) as logs:
        lives = [] if id is None else logs.history(id).all_lives
        return logs.result(), logs.summary.moves(machine), lives
