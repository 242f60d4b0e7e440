"""The states and transitions of a stock machine, flat or nested. Reading them runs no callback."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from functools import partial
from typing import Any

from transitions import Machine
from transitions.core import listify

from yarnsm.machine.table import Arc, StateDetail, Table

PARALLEL = " + "
"""What joins the names of states that are active at once."""


def is_nested(machine: Machine) -> bool:
    return hasattr(machine, "build_state_tree")


def separator_of(machine: Any) -> str:
    return machine.state_cls.separator if is_nested(machine) else ""


def own_name(state: Any) -> str:
    """Return the name of a state given as text, an Enum member or a State."""
    return str(getattr(state, "name", state))


def states_of(machine: Any) -> Iterator[tuple[str, str | None, Any]]:
    """Yield each state's full name, its parent's, and the state itself, parents first."""

    def inside(scope: Any, parent: str | None) -> Iterator[tuple[str, str | None, Any]]:
        for label, state in getattr(scope, "states", {}).items():
            name = _full_name(machine, parent, label)
            yield name, parent, state
            yield from inside(state, name)

    return inside(machine, None)


def state_name(machine: Any, value: object) -> str:
    """Name the value of a model's state attribute, which is a list in parallel states."""
    if not is_nested(machine):
        return own_name(value)

    def leaves(tree: dict[str, Any], parent: str | None) -> Iterator[str]:
        for label, inner in tree.items():
            name = _full_name(machine, parent, label)
            yield from leaves(inner, name) if inner else [name]

    tree = machine.build_state_tree(value, separator_of(machine))
    return PARALLEL.join(sorted(leaves(tree, None)))


def is_automatic(machine: Any, event: str, transition: Any, rank: int) -> bool:
    """Tell whether the library added this `to_X` transition, the `rank`th of its source."""
    names = f"to_{transition.dest}", f"to_{machine.model_attribute}_{transition.dest}"
    # The user's own of the same name come later. For a nested target the library may add two.
    first = rank == 0 or transition.dest not in machine.states
    return bool(machine.auto_transitions) and event in names and first


def table_of(machine: Any, name: str) -> Table:
    """Return the machine as a table, without its automatic transitions."""
    states = list(states_of(machine))
    scopes = [(None, machine), *((full_name, state) for full_name, _, state in states)]
    arcs = dict.fromkeys(arc for scope in scopes for arc in _arcs(machine, *scope))
    names = tuple(full_name for full_name, _, _ in states)
    known = set(names)
    return Table(
        machine=name,
        initial=own_name(next(iter(listify(machine.initial)), names[0])),
        states=names,
        events=tuple(dict.fromkeys(arc.event for arc in arcs)),
        # The library accepts a transition to a state that it lacks, and fails only on taking it.
        arcs=tuple(arc for arc in arcs if {arc.source, arc.target} <= known),
        details=tuple(_detail(machine, *state) for state in states),
    )


def _arcs(machine: Any, parent: str | None, scope: Any) -> Iterator[Arc]:
    for event_name, event in getattr(scope, "events", {}).items():
        for source, transitions in event.transitions.items():
            for rank, transition in enumerate(transitions):
                if not is_automatic(machine, event_name, transition, rank):
                    start = _full_name(machine, parent, source)
                    end = _full_name(machine, parent, transition.dest or source)
                    yield Arc(start, own_name(event_name), end, _guard(transition.conditions))


def _detail(machine: Any, name: str, parent: str | None, state: Any) -> StateDetail:
    initial = listify(getattr(state, "initial", None))
    timeout = ""
    if seconds := getattr(state, "timeout", 0):
        callbacks = ", ".join(map(_callback_name, listify(getattr(state, "on_timeout", None))))
        timeout = f"after {seconds} s" + (f": {callbacks}" if callbacks else "")
    return StateDetail(
        name=name,
        label=name[len(parent + separator_of(machine)) :] if parent else name,
        parent=parent,
        initial=tuple(_full_name(machine, name, child) for child in initial),
        final=bool(state.final),
        timeout=timeout,
    )


def _guard(conditions: Iterable[Any]) -> str | None:
    names = (("" if each.target else "not ") + _callback_name(each.func) for each in conditions)
    return " and ".join(names) or None


def _callback_name(callback: object) -> str:
    if isinstance(callback, partial):
        return _callback_name(callback.func)
    if isinstance(callback, str | Enum):
        return own_name(callback)
    return getattr(callback, "__name__", type(callback).__name__).strip("<>")


def _full_name(machine: Any, parent: str | None, label: object) -> str:
    return own_name(label) if parent is None else parent + separator_of(machine) + own_name(label)
