"""The rules of a stock `transitions` machine, whose states may be nested or parallel."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import product

from yarnsm.machine.stock import StockChart
from yarnsm.replay._parse.bare.columns import squash
from yarnsm.replay._rules import Rules

_LISTED = re.compile(r"\s*[,;|+]\s*")
_ENUM_REPR = re.compile(r"<([\w.]+): .*?>")
_MOST_SEARCHED = 2000


class StockRules(Rules):
    """Asks the chart only about what a log shows, since parallel states multiply."""

    def __init__(self, chart: StockChart) -> None:
        super().__init__(chart.table, f"your {chart.name} machine", start=chart.initial)
        self.moves = set()  # its arcs may be those of parents, so only the chart can tell
        self._chart = chart
        self._automatic = [event for event in chart.events if event not in chart.table.events]
        self._loosely: dict[str, list[str]] = defaultdict(list)
        for word, names in chart.spellings.items():
            self._loosely[squash(word)] += names
        self._named: dict[str, frozenset[str]] = {}

    def has_state(self, name: str) -> bool:
        return self._chart.has_state(name)

    def has_event(self, name: str) -> bool:
        return name in self._chart.events

    def named(self, text: str) -> frozenset[str]:
        if text not in self._named:
            words = [text]
            if not self._meanings(text):  # parallel states, as a list or joined
                listed = _LISTED.split(_ENUM_REPR.sub(r"\1", text))
                words = [word.strip("[]()'\" ") for word in listed]
            choices = product(*map(self._meanings, words))
            self._named[text] = frozenset().union(*map(self._chart.states_with, choices))
        return self._named[text]

    def targets(self, sources: Iterable[str], event: str | None = None) -> frozenset[str]:
        events = [event] if event else self.table.events
        return frozenset(
            target
            for source in filter(self.has_state, sources)
            for name in filter(self.has_event, events)
            for target in self._chart.targets(source, name, automatic=bool(event))
        )

    def arcs(self, event: str) -> Iterator[tuple[str, str]]:
        for source in self._chart.states_with(()):
            yield from ((source, target) for target in self._chart.targets(source, event))

    def automatic_event(self, sources: Collection[str], targets: frozenset[str]) -> str | None:
        return next((e for e in self._automatic if self.targets(sources, e) & targets), None)

    def can_reach(self, sources: Collection[str], targets: frozenset[str]) -> bool:
        found = frontier = frozenset(sources)
        while frontier and not (self._automatic or found & targets or len(found) > _MOST_SEARCHED):
            frontier = self.targets(frontier) - found
            found |= frontier
        return bool(frontier)

    def events(self, source: str, target: str | None = None) -> set[str]:
        outcomes = ((event, self.targets([source], event)) for event in self.table.events)
        return {event for event, found in outcomes if (target in found if target else found)}

    def _meanings(self, word: str) -> Collection[str]:
        """Return the states that a word names: exactly, else loosely, else as `Stage.NEW`."""
        loosely = (self._loosely.get(squash(text)) for text in (word, word.rpartition(".")[2]))
        return self._chart.spellings.get(word) or set(next(filter(None, loosely), ()))
