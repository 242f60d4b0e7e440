"""A chart reduced to names: all that diagrams and log checks need, and all that is known of
another release's chart."""

from __future__ import annotations

from enum import StrEnum, auto
from functools import cached_property
from typing import Any

from attrs import frozen


class ArcKind(StrEnum):
    HANDLED = auto()
    IGNORED = auto()
    NEVER = auto()
    """Declared, and so legal in a log, but never taken."""
    HIDDEN = auto()
    """In a public view, a step that the view does not show as an arc of its own."""


@frozen
class Arc:
    source: str
    event: str
    target: str
    guard: str | None = None
    kind: ArcKind = ArcKind.HANDLED


@frozen
class Table:
    machine: str
    initial: str
    states: tuple[str, ...]
    events: tuple[str, ...]
    arcs: tuple[Arc, ...]
    view: str = "internal"

    @cached_property
    def triples(self) -> frozenset[tuple[str, str, str]]:
        """Every (source, event, target)."""
        return frozenset((arc.source, arc.event, arc.target) for arc in self.arcs)

    @cached_property
    def final_states(self) -> frozenset[str]:
        """The states that can be entered and never left."""
        moves = [arc for arc in self.arcs if arc.source != arc.target]
        return frozenset({arc.target for arc in moves} - {arc.source for arc in moves})

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return notebook_bundle(self)


def notebook_bundle(chart_or_table: Any) -> dict[str, str]:
    from yarnsm import diagrams

    return diagrams.notebook_bundle(chart_or_table)
