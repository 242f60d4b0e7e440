"""Queries about a table's nested states."""

from __future__ import annotations

from collections.abc import Iterable

from yarnsm.diagrams.drawing import Move
from yarnsm.machine.table import StateDetail, Table


class Nesting:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._details = {detail.name: detail for detail in table.details}

    def detail(self, state: str) -> StateDetail:
        return self._details.get(state) or StateDetail(state, state)

    def lineage(self, state: str) -> list[str]:
        """Return the state and its ancestors, innermost first."""
        parent = self.detail(state).parent
        return [state] if parent is None else [state, *self.lineage(parent)]

    def children(self, parent: str | None) -> list[str]:
        return [state for state in self.table.states if self.detail(state).parent == parent]

    def within(self, state: str) -> list[str]:
        """Return the state and all its descendants."""
        inside = (detail.name for detail in self.table.details if detail.parent == state)
        return [state, *(inner for child in inside for inner in self.within(child))]

    def entered_with(self, state: str) -> list[str]:
        """Return the state and the descendants that an arc to it enters."""
        initial = self.detail(state).initial
        return [state, *(inner for child in initial for inner in self.entered_with(child))]

    def child_around(self, state: str, parent: str | None) -> str | None:
        """Return the child of `parent` that is or holds the state."""
        return next((s for s in self.lineage(state) if self.detail(s).parent == parent), None)

    def left_by(self, moves: Iterable[Move]) -> set[str]:
        """Return the states that one of these moves can leave."""
        left = set()
        for source, target in {move for move in moves if move[0] != move[1]}:
            left.update(self.within(source))
            for outer in set(self.lineage(source)) - set(self.lineage(target)):
                left.add(outer)
                # Whatever leaves one parallel region leaves the others too.
                regions = self.detail(outer).initial
                if outer != source and len(regions) > 1:
                    others = set(regions) - {self.child_around(source, outer)}
                    left.update(inner for region in others for inner in self.within(region))
        return left

    def final_states(self) -> set[str]:
        """Return the states declared final, and the leaves that can be entered and never left."""
        moves = {(arc.source, arc.target) for arc in self.table.arcs if arc.source != arc.target}
        entered = {state for _, target in moves for state in self.entered_with(target)}
        parents = {detail.parent for detail in self.table.details}
        declared = {detail.name for detail in self.table.details if detail.final}
        return declared | (entered - parents - self.left_by(moves))

    def inner_moves(self, moves: Iterable[Move]) -> dict[Move, Move]:
        """Map each move that a log may show to the one of `moves` that explains it."""
        # An inner state's own arc wins over its parent's, and an exact target over an outer one.
        outermost_first = sorted(moves, key=lambda move: [len(self.lineage(s)) for s in move])
        return {
            (inner, entered): (source, target)
            for source, target in outermost_first
            for inner in self.within(source)
            for entered in self.entered_with(target)
        }
