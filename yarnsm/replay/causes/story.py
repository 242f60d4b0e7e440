"""One case, arranged for questions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from yarnsm.replay.cases import Case
from yarnsm.replay.records import Detail, History, Transition
from yarnsm.replay.times import parse_time, seconds_between

_WINDING_UP = frozenset({"NEW", "FINAL_SAVING", "KILLING", "REMOVING", "FINISHING"})
AT_ONCE = 2.0


class Nodes(dict[str, "Story"]):
    """The nodes' stories, each arranged once however many applications it bears on."""

    def __init__(self, cases: Mapping[str, Case]) -> None:
        self._cases = cases

    def __missing__(self, id: str) -> Story:
        story = self[id] = Story(self._cases.get(id) or Case(id), self)
        return story


class Story:
    def __init__(self, case: Case, nodes: Nodes) -> None:
        self.id = case.id
        self.uptimes = list(dict.fromkeys(case.uptimes))
        self._nodes = nodes
        self._lives: dict[tuple[str, str], list[History]] = defaultdict(list)
        for life in case.lives:
            self._lives[life.steps[-1].machine, life.steps[-1].id].append(life)
        self._details: dict[str, dict[str, list[Detail]]] = defaultdict(dict)
        for detail in case.details:
            self._details[detail.id].setdefault(detail.kind, []).append(detail)
        self._ids = sorted({*self._details, *(id for _, id in self._lives)})

    def of_node(self, id: str) -> Story:
        return self._nodes[id]

    def ids(self, prefix: str) -> list[str]:
        return [id for id in self._ids if id.startswith(prefix)]

    def lives(self, machine: str, id: str) -> Sequence[History]:
        """In the order of time, since the two logs of an HA pair may take turns."""
        lives = self._lives.get((machine, id), [])
        return sorted(lives, key=_seniority) if len(lives) > 1 else lives

    def life(self, machine: str, id: str) -> History | None:
        lives = self.lives(machine, id)
        return lives[-1] if lives else None

    def entered(self, machine: str, id: str, *states: str) -> Transition | None:
        """The first step into any of these states."""
        for life in self.lives(machine, id):
            for step in life.steps:
                if step.target in states:
                    return step
        return None

    def turning_point(self, machine: str, id: str) -> Transition | None:
        """The step that left the last state in which it was still going about its work."""
        steps = [step for life in self.lives(machine, id) for step in life.steps]
        at_work = [step for step in steps if step.source not in _WINDING_UP]
        return next(reversed(at_work or steps[:1]), None)

    def details(self, id: str, *kinds: str) -> list[Detail]:
        """Those of the first kind first."""
        told = self._details.get(id)
        return [detail for kind in kinds if kind in told for detail in told[kind]] if told else []

    def detail(self, id: str, *kinds: str) -> Detail | None:
        details = self.details(id, *kinds)
        return details[0] if details else None

    def diagnosed(self, id: str, *kinds: str) -> list[Detail]:
        """The details that have diagnostics. A quotation comes last, as anyone can write one."""
        return [d for d in self.details(id, *kinds, "ended", "quoted") if d.get("diagnostics")]


def nearest(records: Iterable[Detail], step: Transition, within: float = AT_ONCE) -> Detail | None:
    """The line that was written closest to a step, if one was written at about that time."""
    record = min(
        records, key=lambda r: (r.file != step.file, abs(r.line - step.line)), default=None
    )
    return record if record and coincide(record, step, within) else None


def coincide(record: Detail | Transition, step: Transition, within: float = AT_ONCE) -> bool:
    if (apart := seconds_between(record.stamp, step.stamp)) is None:
        return record.file == step.file
    return abs(apart) <= within


def notices(life: History | None, *kinds: str) -> list[Detail]:
    told = life.uptime.notices if life and life.uptime else ()
    return [notice for notice in told if notice.kind in kinds]


def time_of(step: Transition) -> datetime:
    return parse_time(step.stamp) or datetime.min


def _seniority(life: History) -> tuple[bool, datetime]:
    """Whatever the clocks say, an application is submitted before it is recovered."""
    first = life.steps[0]
    recovered = (first.machine, first.source) == ("app", "NEW") and first.target != "NEW_SAVING"
    return recovered, time_of(first)
