"""What a stock machine can do, found by asking the library itself.

The user's machine is never run. A copy of it is, which has the same states and transitions and
none of the callbacks. Its guards are tried both ways, so an event may have several outcomes.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from itertools import islice, product
from typing import Any

import transitions
from transitions.core import listify

from yarnsm.machine.stock import structure
from yarnsm.machine.stock.structure import PARALLEL
from yarnsm.machine.table import StateDetail, notebook_bundle
from yarnsm.machine.validation import ChartError

MOST_COMBINATIONS = 10_000
"""Of parallel states that one name may stand for, and of the guards' answers to one event."""


class StockChart:
    """A stock `transitions` machine, as a lifecycle to draw or to check a log against.

    A state here is all that is active at once: the full names of leaves, joined by " + ".
    """

    def __init__(self, machine: transitions.Machine, name: str) -> None:
        if not machine.states:
            raise ChartError(f"the machine {name} has no states")
        self.name = name
        self.table = structure.table_of(machine, name)
        self.events: dict[str, None] = {}
        """Every trigger, the automatic ones too."""
        self._original = machine
        self._details = {detail.name: detail for detail in self.table.details}
        self._children: dict[str | None, list[StateDetail]] = defaultdict(list)
        for detail in self.table.details:
            self._children[detail.parent].append(detail)
        self._leaves: dict[str, tuple[str, ...]] = {}
        self._given: Iterator[bool] = iter(())
        self._asked: list[tuple[Hashable, bool]] = []
        self._starts = [structure.own_name(name) for name in listify(machine.initial)]
        # The library takes a list as it is: its states are parallel, and no child is entered.
        initial: object = machine.initial
        self._listed = self._starts if isinstance(initial, list) else []
        self._automatic = True
        self._copy = self._blank_copy()
        self._copy_scope(machine, self._copy)
        self._outcomes: dict[tuple[str, str, bool], frozenset[str]] = {}

    @cached_property
    def initial(self) -> frozenset[str]:
        """Where a model may start: as the machine says, or anywhere if it leaves that open."""
        if not self._starts:
            return self.states_with(())
        return frozenset({self._state(self._listed or self._entered(self._starts[0]))})

    @cached_property
    def spellings(self) -> Mapping[str, Collection[str]]:
        """The states that each word may mean: a name, a label, or an Enum member's value."""
        found = defaultdict(list)
        for name, _, state in structure.states_of(self._original):
            found[self._details[name].label].append(name)
            if isinstance(state.value, Enum) and isinstance(state.value.value, str | int):
                found[str(state.value.value)].append(name)
        return {**found, **{name: [name] for name in self._details}}

    def has_state(self, state: str) -> bool:
        return state in self._leaves

    def states_with(self, names: Collection[str]) -> frozenset[str]:
        """Return the states in which all these are active."""
        wanted = {outer for name in names for outer in self._lineage(name)}
        found = list(islice(self._inside(None, wanted), MOST_COMBINATIONS))
        if len(found) == MOST_COMBINATIONS:
            what = f"{' + '.join(names)} stands for" if names else f"{self.name} has"
            raise ChartError(f"{what} over {MOST_COMBINATIONS:,} combinations of parallel states")
        fitting = [
            leaves
            for leaves in found
            if wanted <= {outer for leaf in leaves for outer in self._lineage(leaf)}
        ]
        # A transition straight into one parallel region leaves the others inactive.
        active = Counter(self._details[name].parent for name in wanted)
        possible = all(count == 1 or self._regions(parent) for parent, count in active.items())
        if names and possible and all(map(self._may_be_leaf, names)):
            fitting.append(tuple(names))
        return frozenset(map(self._state, fitting))

    def targets(self, state: str, event: str, *, automatic: bool = True) -> frozenset[str]:
        """Return where the event can lead, whatever the guards say; nowhere if it is invalid."""
        if (key := (state, event, automatic)) not in self._outcomes:
            self._automatic = automatic
            self._outcomes[key] = frozenset(self._try_every_answer(state, event))
        return self._outcomes[key]

    def __repr__(self) -> str:
        return f"<StockChart {self.name}: {len(self.table.states)} states>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return notebook_bundle(self)

    def _state(self, leaves: Collection[str]) -> str:
        state = PARALLEL.join(ordered := sorted(set(leaves)))
        self._leaves[state] = tuple(ordered)
        return state

    def _lineage(self, name: str | None) -> Iterator[str]:
        while name is not None:
            yield name
            name = self._details[name].parent

    def _entered(self, name: str) -> list[str]:
        children = self._details[name].initial
        return [leaf for child in children for leaf in self._entered(child)] or [name]

    def _may_be_leaf(self, name: str) -> bool:
        return not self._details[name].initial or name in self._listed

    def _regions(self, parent: str | None) -> Collection[str]:
        """Return the children that start in parallel, if any do."""
        if parent is not None and len(declared := self._details[parent].initial) > 1:
            return declared
        started = {outer for name in self._listed for outer in self._lineage(name)}
        listed = [each.name for each in self._children[parent] if each.name in started]
        return listed if len(listed) > 1 else ()

    def _inside(self, parent: str | None, wanted: set[str]) -> Iterator[tuple[str, ...]]:
        children = [each.name for each in self._children[parent]]
        chosen = [name for name in children if name in wanted]
        if parent is None or len(self._details[parent].initial) < 2:
            for name in chosen or children:
                yield from self._combinations(name, wanted)
        if regions := self._regions(parent):
            # A transition from a region to one of its siblings adds that, and leaves nothing.
            each = (self._combinations(name, wanted) for name in {*regions, *chosen})
            yield from (sum(leaves, ()) for leaves in product(*each))

    def _combinations(self, name: str, wanted: set[str]) -> Iterator[tuple[str, ...]]:
        if self._may_be_leaf(name):
            yield (name,)
        yield from self._inside(name, wanted)

    def _try_every_answer(self, state: str, event: str) -> Iterator[str]:
        untried: list[list[bool]] = [[]]
        for _ in range(MOST_COMBINATIONS):
            given = untried.pop()
            self._given, self._asked = iter(given), []
            leaves = self._leaves[state]
            self._copy.state = list(leaves) if leaves[1:] else leaves[0]
            with suppress(transitions.MachineError, ValueError, LookupError):
                # A guard may change its answer, but `conditions` and `unless` of one guard are an
                # if and its else, and don't both refuse.
                if self._fire(event) or len(dict(self._asked)) == len(set(self._asked)):
                    active = self._copy.state
                    name = structure.state_name(self._copy, active)
                    yield self._state(name.split(PARALLEL) if isinstance(active, list) else [name])
            answers = [answer for _, answer in self._asked]
            untried += ([*answers[:n], False] for n in range(len(given), len(answers)))
            if not untried:
                return
        raise ChartError(f"{event} in {state} has too many guards to try them all both ways")

    def _fire(self, event: str) -> bool:
        if structure.is_nested(self._copy):
            return bool(self._copy.trigger_event(self._copy, event))
        return bool(self._copy.events[event].trigger(self._copy))

    def _answer(self, guard: Hashable) -> bool:
        self._asked.append((guard, answer := next(self._given, True)))
        return answer

    def _blank_copy(self) -> Any:
        kind: Any = transitions.Machine
        if structure.is_nested(self._original):
            from transitions.extensions.nesting import HierarchicalMachine, NestedState

            separator = structure.separator_of(self._original)
            state = type("State", (NestedState,), {"separator": separator})
            kind = type("Machine", (HierarchicalMachine,), {"state_cls": state})
        ignore = self._original.ignore_invalid_triggers
        return kind(None, initial=None, auto_transitions=False, ignore_invalid_triggers=ignore)

    def _copy_scope(self, original: Any, copy: Any) -> None:
        for key, state in getattr(original, "states", {}).items():
            label = structure.own_name(key)
            twin = copy.states[label] = self._copy.state_cls(label)
            twin.ignore_invalid_triggers = state.ignore_invalid_triggers
            if structure.is_nested(self._copy):
                twin.initial = [structure.own_name(name) for name in listify(state.initial)]
                self._copy_scope(state, twin)
        for key, event in original.events.items():
            name = structure.own_name(key)
            self.events[name] = None
            twin = copy.events[name] = self._copy.event_cls(name, self._copy)
            for source, each in event.transitions.items():
                twin.transitions[structure.own_name(source)] = [
                    self._copy_transition(name, *ranked) for ranked in enumerate(each)
                ]

    def _copy_transition(self, event: str, rank: int, transition: Any) -> Any:
        guards: dict[bool, list[object]] = {True: [], False: []}
        for condition in transition.conditions:
            guard = condition.func if isinstance(condition.func, Hashable) else id(condition.func)
            guards[bool(condition.target)].append(partial(self._answer, guard))
        if structure.is_automatic(self._original, event, transition, rank):
            guards[True].append(lambda: self._automatic)
        source, target = structure.own_name(transition.source), transition.dest
        return self._copy.transition_cls(
            source, target and structure.own_name(target), guards[True], guards[False]
        )
