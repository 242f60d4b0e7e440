"""What a table allows, and the words for what it forbids."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, partial
from types import MappingProxyType
from typing import Any, NamedTuple

from yarnsm import releases
from yarnsm.machine import Table

EMPTY: Mapping[Any, Any] = MappingProxyType({})


class Objection(NamedTuple):
    """The kind and the words of a finding."""

    kind: str
    message: str

    def then(self, words: str) -> Objection:
        return Objection(self.kind, self.message + words)


illegal, invalid = partial(Objection, "illegal-transition"), partial(Objection, "invalid-event")


class Rules:
    """What one table allows, and what its names mean in a log."""

    def __init__(
        self,
        table: Table,
        label: str,
        *,
        public: Mapping[Any, Any] = EMPTY,
        names: Mapping[str, frozenset[str]] = EMPTY,
        start: frozenset[str] = frozenset(),
    ) -> None:
        self.table, self.label = table, label
        self.public: dict[str, str | None] = releases.public_states(table.machine) | {
            str(state): shown and str(shown) for state, shown in public.items()
        }
        """What each state shows in reports. None is whatever showed before it."""
        self.start = start
        """Where an entity of a user's own machine begins. YARN's logs may begin anywhere."""
        self.resting = table.final_states | {"RESERVED"}
        """The states in which a life may end."""
        self._names = dict(names)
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
        """Return the states that a name stands for, if it is spelt exactly."""
        return self._names.get(text) or frozenset([text] if self.has_state(text) else [])

    def meant(self, text: str) -> frozenset[str]:
        """Return the states that a name stands for. An unknown name stands for itself."""
        return self.named(text) or frozenset([text]) if text else frozenset()

    def arcs(self, event: str) -> Iterator[tuple[str, str]]:
        """Yield every source and target of an event."""
        return ((source, target) for source, name, target in self.table.triples if name == event)

    def automatic_event(self, sources: Collection[str], targets: frozenset[str]) -> str | None:
        """Return the `to_X` event that explains a move, in a stock machine that has them."""
        return None

    def can_reach(self, sources: Collection[str], targets: frozenset[str]) -> bool:
        return bool(targets & self.reachable(sources))

    def targets(self, sources: Iterable[str], event: str | None = None) -> frozenset[str]:
        """Return where the event, or any event, can lead from these states."""
        return frozenset(t for source in sources for t in self._targets.get((source, event), ()))

    def reachable(self, sources: Iterable[str]) -> frozenset[str]:
        found = frozenset(sources)
        while more := self.targets(found) - found:
            found |= more
        return found

    def events(self, source: str, target: str | None = None) -> set[str]:
        """Return the events that a state accepts, or those of them that lead to `target`."""
        return {e for s, e, t in self.table.triples if s == source and target in (None, t)}

    def violation(
        self, sources: Collection[str], event: str | None, target: str | None
    ) -> Objection:
        """Return what is wrong with a step that the table lacks, and what it has instead."""
        source = either(sources)
        step = f"{source} to {target}" if target else f"{event} in {source}"
        if unknown := [state for state in sources if not self.has_state(state)]:
            return illegal(f"{step} is illegal: {self.no_state(min(unknown))}")
        if target and target not in self.targets(sources):
            return illegal(f"{step} is illegal; {self.ways_out(sources)}")
        if allowed := self.targets(sources, event):
            instead = f"{event} leads from {source} to {either(allowed)}"
            return illegal(f"{step} on {event} is illegal; {instead}")
        if target:
            events = either(name for state in sources for name in self.events(state, target))
            return invalid(f"{event} is invalid in {source}; {step} takes {events}")
        return invalid(f"{event} is invalid in {source}; {self.accepted(sources)}")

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
    """Return the rules of the nearest release; with no version, whatever some release allows."""
    return Rules(releases.table(machine, version), describe_release(version))


@cache
def describe_release(version: str | None) -> str:
    if version is None:
        return "any Hadoop release"
    release = releases.nearest_release(version)
    return f"Hadoop {release}" + ("" if release == version else f", the nearest to {version}")


def either(names: Iterable[str]) -> str:
    *others, last = sorted(set(names)) or [""]
    return f"{', '.join(others)} or {last}" if others else last


def each_of(text: str) -> list[str]:
    """Return the names that `either` has joined."""
    head, joined, last = text.rpartition(" or ")
    return [*head.split(", "), last] if joined else [text] * bool(text)


@cache
def app_final_states() -> frozenset[str]:
    """Return an application's final states, which are an attempt's too."""
    return release_rules("app", None).table.final_states
