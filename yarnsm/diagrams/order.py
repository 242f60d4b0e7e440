"""The order of the states, from the top of a picture to its foot."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import mean

from yarnsm.diagrams.drawing import Box, Move
from yarnsm.diagrams.nesting import Nesting


def reading_order(
    boxes: Sequence[Box], moves: Sequence[Move], path: Sequence[Move], nesting: Nesting
) -> list[Box]:
    """Order the boxes, each followed by those inside it, whose moves count as its own."""

    def between_children(parent: str | None, moves: Sequence[Move]) -> list[Move]:
        pairs = ([nesting.child_around(end, parent) for end in move] for move in moves)
        return [(a, b) for a, b in pairs if a is not None and b is not None and a != b]

    def inside(parent: str | None) -> Iterator[Box]:
        if not (children := [box for box in boxes if box.parent == parent]):
            return
        first = nesting.child_around(nesting.table.initial, parent)
        starts = [*filter(None, [first]), *(nesting.detail(parent).initial if parent else ())]
        lifted = between_children(parent, moves), between_children(parent, path)
        for box in _sorted(children, starts, *lifted):
            yield box
            yield from inside(box.name)

    return list(inside(None))


def _sorted(
    boxes: Sequence[Box], starts: Sequence[str], moves: Sequence[Move], path: Sequence[Move]
) -> list[Box]:
    """Sort so that most arrows point down, failures come last and groups stay together."""
    onward = defaultdict(list)
    for source, target in (*path, *moves):
        onward[source].append(target)
    seen: set[str] = set()

    def finished(state: str) -> Iterator[str]:
        if state not in seen:
            seen.add(state)
            for target in onward[state]:
                yield from finished(target)
            yield state

    # Depth first and then reversed, as in a topological sort; this one bears cycles.
    order = [state for start in starts for state in reversed(list(finished(start)))]
    order += (box.name for box in boxes if box.name not in seen)
    on_path = {*starts, *(target for _, target in path)}
    failures = [box.name for box in boxes if box.final and box.name not in on_path]
    place = {state: index for index, state in enumerate([*order, *failures])}

    def middle(nest: tuple[str, ...]) -> float:
        return mean(place[box.name] for box in boxes if box.nest[: len(nest)] == nest)

    def key(box: Box) -> list[float]:
        return [*(middle(box.nest[: depth + 1]) for depth in range(len(box.nest))), place[box.name]]

    return sorted(boxes, key=key)
