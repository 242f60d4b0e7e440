"""A table as a log checker questions it, and the words for what it forbids."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from yarnsm import releases
from yarnsm.machine import Table


class Fault(NamedTuple):
    kind: str
    message: str


class Rules:
    """What one table allows. With a `start`, it is a user's own, whose logs are held to more."""

    def __init__(self, table: Table, start: frozenset[str] = frozenset()) -> None:
        self.table = table
        self.start = start
        """Where an entity is before its first event. YARN's logs may begin anywhere."""
        self.moves: set[tuple[str, str | None, str]] = set()
        """Every (source, event, target), and each again with no event."""
        self._targets: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        for source, name, target in table.triples:
            for event in (name, None):
                self.moves.add((source, event, target))
                self._targets[source, event].add(target)

    def has_state(self, name: str) -> bool:
        return name in self.table.states

    def has_event(self, name: str) -> bool:
        return name in self.table.events

    def named(self, text: str) -> frozenset[str]:
        """Return the states that a log's text means, if it is spelt as the table has it."""
        return frozenset([text] if self.has_state(text) else [])

    def arcs(self, event: str) -> Iterator[tuple[str, str]]:
        """Yield every source and target of an event."""
        return ((source, target) for source, name, target in self.table.triples if name == event)

    def automatic_event(self, sources: Collection[str], targets: frozenset[str]) -> str | None:
        """Return the `to_X` event that explains a move, in a stock machine that has them."""
        return None

    def can_reach(self, sources: Collection[str], targets: frozenset[str]) -> bool:
        return bool(targets & self.reachable(sources))

    def targets(self, sources: Iterable[str], event: str | None = None) -> frozenset[str]:
        """Where the event, or any event, can lead from these states."""
        return frozenset(t for source in sources for t in self._targets.get((source, event), ()))

    def reachable(self, sources: Iterable[str]) -> frozenset[str]:
        found = frozenset(sources)
        while more := self.targets(found) - found:
            found |= more
        return found

    def events(self, source: str, target: str | None = None) -> set[str]:
        """The events that a state accepts, or those of them that lead to `target`."""
        return {e for s, e, t in self.table.triples if s == source and target in (None, t)}

    def fault(self, sources: Collection[str], event: str | None, target: str | None) -> Fault:
        """What is wrong with a step that the table lacks, and what it has instead."""
        source = either(sources)
        step = f"{source} to {target}" if target else f"{event} in {source}"
        if unknown := [state for state in sources if not self.has_state(state)]:
            return Fault("illegal-transition", f"{step} is illegal: {self.no_state(min(unknown))}")
        if target and target not in self.targets(sources):
            return Fault("illegal-transition", f"{step} is illegal; {self.ways_out(sources)}")
        if allowed := self.targets(sources, event):
            instead = f"{event} leads from {source} to {either(allowed)}"
            return Fault("illegal-transition", f"{step} on {event} is illegal; {instead}")
        if target:
            events = either(name for state in sources for name in self.events(state, target))
            return Fault("invalid-event", f"{event} is invalid in {source}; {step} takes {events}")
        return Fault("invalid-event", f"{event} is invalid in {source}; {self.accepted(sources)}")

    def no_state(self, name: str) -> str:
        return f"{self.table.machine} has no state {name}, only {', '.join(self.table.states)}"

    def all_events(self) -> str:
        return f"its events are {', '.join(self.table.events)}"

    def ways_out(self, sources: Collection[str]) -> str:
        targets = {t for source in sources for t in self.targets([source]) if t != source}
        source = either(sources)
        return f"{source} can go to {either(targets)}" if targets else f"{source} is final"

    def accepted(self, sources: Collection[str]) -> str:
        events = {name for source in sources for name in self.events(source)}
        return f"{either(sources)} accepts {either(events) or 'no event'}"


@cache
def release_rules(machine: str, version: str | None) -> Rules:
    """The rules of the nearest release; with no version, whatever some release allows."""
    return Rules(releases.table(machine, version))


@cache
def describe_release(version: str | None) -> str:
    if version is None:
        return "any Hadoop release"
    release = releases.nearest_release(version)
    return f"Hadoop {release}" + ("" if release == version else f", the nearest to {version}")


def either(names: Iterable[str]) -> str:
    *others, last = sorted(set(names)) or [""]
    return f"{', '.join(others)} or {last}" if others else last
