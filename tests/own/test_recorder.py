import asyncio
import copy
import json
import pickle
from functools import partial
from pathlib import Path

import pytest
from transitions import Machine, MachineError
from transitions.extensions import (
    AsyncMachine,
    HierarchicalAsyncMachine,
    HierarchicalMachine,
    LockedMachine,
)

from yarnsm import Recorder
from yarnsm.replay import replay

ROWS = [
    {"trigger": "start", "source": "a", "dest": "b", "after": "go_on"},
    {"trigger": "go_on", "source": "b", "dest": "c"},
    {"trigger": "poke", "source": "c", "dest": None, "after": "finish"},
    {"trigger": "finish", "source": "c", "dest": "d"},
    {"trigger": "blocked", "source": "d", "dest": "a", "conditions": "never"},
    {"trigger": "spin", "source": "d", "dest": "="},
]
TAKEN = [
    ("start", "a", "b"),
    ("go_on", "b", "c"),
    ("poke", "c", "c"),
    ("finish", "c", "d"),
    ("spin", "d", "d"),
]


class Model:
    never = False


def rows():
    return [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()]


def moves():
    return [(row["event"], row["from"], row["to"]) for row in rows()]


@pytest.mark.parametrize("options", [{}, {"queued": True}, {"send_event": True}], ids=str)
@pytest.mark.parametrize("kind", [Machine, LockedMachine, HierarchicalMachine])
def test_events_that_callbacks_fire_are_in_order_and_refused_ones_are_left_out(kind, options):
    machine = kind(model := Model(), list("abcd"), "a", ROWS, **options)
    with Recorder(machine, "log.jsonl"):
        model.may_start(), model.start(), model.poke(), model.blocked(), model.spin()
        with pytest.raises(MachineError):
            model.start()
    model.to_a()
    assert moves() == TAKEN
    assert replay("log.jsonl", charts=[machine]).findings == ()


@pytest.mark.parametrize("kind", [AsyncMachine, HierarchicalAsyncMachine])
def test_an_async_machine(kind):
    async def run():
        for event in "start", "poke", "blocked", "spin":
            await model.trigger(event)

    Recorder(kind(model := Model(), list("abcd"), "a", ROWS), "log.jsonl")
    asyncio.run(run())
    assert moves() == TAKEN


def test_each_model_has_its_own_id_even_if_it_joins_later():
    machine = Machine(None, list("ab"), "a")
    Recorder(machine, "log.jsonl")
    models = [Model(), Model(), Model()]
    models[0].id = 7
    machine.add_model(models)
    machine.dispatch("to_b")
    models[1].to_a()
    ids = [row["id"] for row in rows()]
    assert (ids[0], len(set(ids)), ids[1]) == ("7", 3, ids[3])


def test_a_wrong_id_fails_at_once_and_a_failing_log_does_not_stop_the_machine(caplog):
    machine = Machine(model := Model(), list("ab"), "a")
    with pytest.raises(AttributeError, match="title"):
        Recorder(model, "log.jsonl", id="title")
    Path("logs").mkdir()
    Recorder(machine, "logs/log.jsonl", id=lambda model: "x")
    Path("logs").rename("gone")
    assert (model.to_b(), model.state) == (True, "b")
    assert "A transition was not recorded" in caplog.text


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_recorded_machine_can_still_be_copied(clone):
    Recorder(machine := Machine(states=list("ab"), initial="a"), "log.jsonl")
    assert (clone(machine).to_b(), machine.state, moves()) == (True, "a", [("to_b", "a", "b")])


@pytest.mark.parametrize("count", [2, 1200])
def test_a_recorder_on_a_model_records_only_that_model(count):
    machine = Machine(models := [Model() for _ in range(count + 1)], list("ab"), "a")
    for number, model in enumerate(models[1:]):
        model.id = number
        Recorder(model, "log.jsonl", id="id")
    for model in models[:3]:
        model.to_b()
    assert ([row["id"] for row in rows()], len(machine.models)) == (["0", "1"], count + 1)


def test_a_recorder_on_what_only_holds_a_machine_records_all_its_models():
    holder = Model()
    holder.machine = Machine([Model(), Model()], list("ab"), "a")
    Recorder(holder, "log.jsonl")
    holder.machine.dispatch("to_b")
    assert moves() == [("to_b", "a", "b")] * 2


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("kind", [Machine, LockedMachine, HierarchicalMachine])
def test_recorders_that_stop_in_any_order_leave_the_machine_as_it_was(kind, first):
    machine = kind(model := Model(), list("ab"), "a")
    before = dict(vars(machine))
    recorders = [Recorder(machine, "log.jsonl") for _ in range(2)]
    recorders[first].stop(), recorders[first].stop()
    model.to_b()
    recorders[1 - first].stop()
    model.to_a()
    assert (vars(machine), moves()) == (before, [("to_b", "a", "b")])


def test_stopping_keeps_the_hooks_of_others():
    machine = Machine(states=list("ab"), initial="a")
    machine.callbacks = earlier = partial(machine.callbacks)
    Recorder(machine, "log.jsonl").stop()
    assert machine.callbacks is earlier
    with Recorder(machine, "log.jsonl"):
        machine.callbacks = later = partial(machine.callbacks)
    assert (machine.callbacks, machine.to_b(), moves()) == (later, True, [])
