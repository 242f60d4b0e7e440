"""The container chart in each state machine library, and the same events to fire on it.

Each library gets all the chart's transitions. Those that have an action get an empty one, and those
that stay in their state are internal. automat has no guards, so all go without the one guarded row.
Each is set up in the fastest way that its documentation gives, and setting up is not timed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import cycle, islice
from types import new_class
from typing import Any, NamedTuple, Protocol

import transitions
from attrs import evolve

from benchmarks.errors import require
from yarnsm import MemoryHost, Settings, container
from yarnsm.machine import Entity, Event
from yarnsm.records import Container, ContainerId, ContainerState, ContainerStatus, Resource

CHART = container.CHART
LIVES = (
    *["START ACQUIRED LAUNCHED FINISHED"] * 7,
    "START ACQUIRED LAUNCHED KILL",
    "START ACQUIRED RELEASED FINISHED",
    "RESERVED START ACQUIRED EXPIRE",
)

Action = Callable[..., None]


class Arc(NamedTuple):
    source: str
    event: str
    target: str | None
    has_action: bool


ARCS = [
    Arc(str(state), event.name, row.target and str(row.target), row.action is not None)
    for state, rows in CHART.rows.items()
    for row in rows
    if row.guard is None
    for event in row.events
]
STATES, EVENTS = CHART.table.states, CHART.table.events


class Ready(NamedTuple):
    fire: Callable[[], None]
    """Fires every event. This is what is timed."""
    states: Callable[[], Iterable[str]]


def script(entities: list[Any], spelling: Callable[[str], Any]) -> list[tuple[Any, Any]]:
    """Each entity's first event, then each one's second, and so on, so that all are live."""
    lives = [[spelling(event) for event in life.split()] for life in LIVES]
    steps = zip(*islice(cycle(lives), len(entities)), strict=True)
    return [pair for events in steps for pair in zip(entities, events, strict=True)]


class _Model:
    __slots__ = ("state",)

    def __init__(self) -> None:
        self.state = "NEW"


def bare_dict(count: int, action: Action) -> Ready:
    table = {
        (arc.source, arc.event): (arc.target or arc.source, action if arc.has_action else None)
        for arc in ARCS
    }
    models = [_Model() for _ in range(count)]
    events = script(models, str)

    def fire() -> None:
        for model, event in events:
            model.state, act = table[model.state, event]
            if act:
                act()

    return Ready(fire, lambda: (model.state for model in models))


def _maker(name: str) -> Callable[[Any], Event[Any]]:
    """Ours are objects, where the others' events are names, so making them is timed too."""
    if name != container.Finished.name:
        return next(event for event in CHART.events if event.name == name)
    status = ContainerStatus(state=ContainerState.C_COMPLETE, exit_status=0)
    return lambda id: container.Finished(id, status)


def yarnsm_chart(count: int, action: Action) -> Ready:
    rows = {
        state: [evolve(row, action=row.action and action) for row in rows if row.guard is None]
        for state, rows in CHART.rows.items()
    }
    triggers = evolve(CHART, rows=rows).triggers
    entities = [Entity(number) for number in range(count)]
    for entity in entities:
        entity.state = CHART.initial
    events = script(entities, _maker)

    def fire() -> None:
        for entity, make in events:
            event = make(entity.id)
            triggers[type(event)](entity, event, None)

    return Ready(fire, lambda: (entity.state for entity in entities))


def yarnsm_engine(count: int, action: Action) -> Ready:
    """With the real actions instead, and all that follows: more events, effects and history."""
    host, size = MemoryHost(Settings(max_completed_containers=count)), Resource(1024, 1)
    attempt = host.submit("benchmark", unmanaged_am=True).current_attempt
    assert attempt is not None
    nodes = [host.add_node(f"worker{n}:8041", size * 100) for n in range(count // 100 + 1)]
    ids = [ContainerId.of(attempt.id, number + 1) for number in range(count)]
    for id, node in zip(ids, cycle(nodes)):
        host.send(container.Create(Container(id, node.id, size)))
    engine, now, events = host.engine, host.now, script(ids, _maker)

    def fire() -> None:
        for id, make in events:
            engine.send(make(id), now)

    return Ready(fire, lambda: (engine.containers[id].state for id in ids))


def stock_transitions(count: int, action: Action) -> Ready:
    """One Machine to which no model is added, as its FAQ advises for many models."""
    machine = transitions.Machine(None, list(STATES), "NEW", auto_transitions=False)
    for arc in ARCS:
        before = action if arc.has_action else None
        machine.add_transition(arc.event, arc.source, arc.target, before=before)
    models = [_Model() for _ in range(count)]
    events = script(models, lambda name: machine.events[name].trigger)

    def fire() -> None:
        for model, trigger in events:
            trigger(model)

    return Ready(fire, lambda: (model.state for model in models))


def automat(count: int, action: Action) -> Ready:
    """A TypeMachineBuilder over a Protocol that has a method for each event."""

    def method(name: str) -> Callable[[object], None]:
        def input(self: object) -> None: ...

        input.__name__ = name
        return input

    methods = {name: method(name) for name in EVENTS}
    inputs = new_class("Inputs", (Protocol,), exec_body=lambda body: body.update(methods))
    builder = require("automat").TypeMachineBuilder(inputs, object)
    states = {name: builder.state(name) for name in STATES}
    for arc in ARCS:
        upon = states[arc.source].upon(methods[arc.event])
        transition = upon.to(states[arc.target]) if arc.target else upon.loop()
        if arc.has_action:
            transition(action)
        else:
            transition.returns(None)
    build = builder.build()
    machines = [build(None) for _ in range(count)]
    events = script(machines, lambda name: getattr(type(machines[0]), name))

    def fire() -> None:
        for machine, input in events:
            input(machine)

    # It hides its state by design.
    return Ready(fire, lambda: (each.__automat_transitioner__._state.name for each in machines))


def python_statemachine(count: int, action: Action) -> Ready:
    """One class, and an instance for each entity."""
    library = require("statemachine", "python-statemachine")
    states = {name: library.State(initial=name == "NEW") for name in STATES}
    for arc in ARCS:
        states[arc.source].to(
            states[arc.target or arc.source],
            event=arc.event.lower(),
            on=action if arc.has_action else None,
            internal=arc.target is None,
        )
    chart = new_class("Chart", (library.StateMachine,), exec_body=lambda body: body.update(states))
    machines = [chart() for _ in range(count)]
    events = script(machines, str.lower)

    def fire() -> None:
        for machine, event in events:
            machine.send(event)

    return Ready(fire, lambda: (machine.current_state_value for machine in machines))


def sismic(count: int, action: Action) -> Ready:
    """One Statechart, and for each entity an Interpreter that checks no contracts."""
    model, interpreter = require("sismic.model", "sismic"), require("sismic.interpreter")
    chart = model.Statechart("container")
    chart.add_state(model.CompoundState("root", initial="NEW"), None)
    for name in STATES:
        chart.add_state(model.BasicState(name), "root")
    for arc in ARCS:
        code = "action()" if arc.has_action else None
        chart.add_transition(model.Transition(arc.source, arc.target, arc.event, action=code))
    machines = [
        interpreter.Interpreter(chart, initial_context={"action": action}, ignore_contract=True)
        for _ in range(count)
    ]
    for machine in machines:
        machine.execute_once()  # enters the initial state
    events = script(machines, str)

    def fire() -> None:
        for machine, event in events:
            machine.queue(event).execute_once()

    return Ready(fire, lambda: (machine.configuration[-1] for machine in machines))
