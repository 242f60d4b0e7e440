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
class StateDetail:
    """What is known of a state besides its name and its arcs."""

    name: str
    label: str
    """Its name without those of the states around it."""
    parent: str | None = None
    initial: tuple[str, ...] = ()
    """The states inside it that are entered with it. Several run in parallel."""
    final: bool = False
    """Whether its machine declares it final."""
    timeout: str = ""
    """In words, such as "after 30 s: EXPIRE"."""


@frozen
class Table:
    """A lifecycle's states, events and arcs, by name."""

    machine: str
    initial: str
    states: tuple[str, ...]
    events: tuple[str, ...]
    arcs: tuple[Arc, ...]
    view: str = "internal"
    details: tuple[StateDetail, ...] = ()
    """A state may have none. An arc from a state also leaves every state inside it."""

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
