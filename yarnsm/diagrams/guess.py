"""Guess the normal path through a user's own chart."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from yarnsm.diagrams.drawing import Move
from yarnsm.diagrams.nesting import Nesting
from yarnsm.machine import Arc, ArcKind, Table

_SOUNDS_BAD = re.compile(
    "(?<![a-z])(abandon|abort|cancel|crash|declin|den[yi]|error|expir|fail|kill|lost|refus|reject"
    "|timed?.?out)",
    re.IGNORECASE,
)

_Onward = Mapping[str, Sequence[str]]


def normal_path(table: Table) -> list[Move]:
    return list(_path_inside(Nesting(table), None, table.initial))


def shortest_routes(moves: Iterable[Move], start: str) -> dict[str, list[str]]:
    """Return, for each reachable state, the states on the shortest route to it."""
    onward = defaultdict(list)
    for source, target in moves:
        onward[source].append(target)
    routes, frontier = {start: [start]}, deque([start])
    while frontier:
        here = frontier.popleft()
        for target in onward[here]:
            if target not in routes:
                routes[target] = [*routes[here], target]
                frontier.append(target)
    return routes


def _path_inside(nesting: Nesting, parent: str | None, entry: str) -> Iterator[Move]:
    """Return the path among a state's children, and then inside each child that it passes."""
    arcs: dict[Move, list[Arc]] = defaultdict(list)
    for arc in nesting.table.arcs:
        source, target = (nesting.child_around(end, parent) for end in (arc.source, arc.target))
        if source and target and source != target and _is_usual(arc, nesting):
            arcs[source, target].append(arc)
    start = nesting.child_around(entry, parent) or entry
    states = nesting.children(parent)
    onward = {s: [t for t in states if (s, t) in arcs] for s in (start, *states)}
    route = _to_an_end(nesting, arcs, onward, start) or _walk(onward, start)
    taken = [arcs[move][0] for move in pairwise(route)]
    yield from ((arc.source, arc.target) for arc in taken)
    for state, target in zip(route, [entry, *(arc.target for arc in taken)], strict=True):
        for inner in nesting.detail(state).initial if target == state else [target]:
            yield from _path_inside(nesting, state, inner)


def _is_usual(arc: Arc, nesting: Nesting) -> bool:
    names = f"{arc.event} {nesting.detail(arc.target).label}"
    return arc.kind is ArcKind.HANDLED and not _SOUNDS_BAD.search(names)


def _to_an_end(
    nesting: Nesting, arcs: Mapping[Move, Sequence[Arc]], onward: _Onward, start: str
) -> list[str]:
    """Return the shortest route to the first state declared final, or else to a dead end."""

    def gives_up(end: str) -> bool:
        """Return whether one event leads there from the start and elsewhere, as a cancel does."""
        at_once = {arc.event for arc in arcs.get((start, end), ())}
        later = (arcs.get((state, end), ()) for state in onward if state != start)
        return any(arc.event in at_once for found in later for arc in found)

    routes = shortest_routes(arcs, start)
    reached = [state for state in onward if state in routes and state != start]
    ends = [s for s in reached if nesting.detail(s).final] + [s for s in reached if not onward[s]]
    return next((routes[end] for end in ends if not gives_up(end)), [])


def _walk(onward: _Onward, start: str) -> list[str]:
    """Take the first-declared new state each time, but none that only leads straight back."""
    route, passed = [start], {start}
    while True:
        here = route[-1]
        new = [state for state in onward[here] if state not in passed]
        passed.update(new)
        ahead = [s for s in new if here not in onward[s] or not passed.issuperset(onward[s])]
        if here == start:
            ahead = ahead or new
        if not ahead:
            return route
        route.append(ahead[0])
