from enum import auto

import pytest
from attrs import define, frozen
from transitions import Machine, MachineError

from yarnsm import CHARTS, app
from yarnsm.machine import (
    ArcKind,
    Chart,
    ChartError,
    Entity,
    Event,
    State,
    bound_for,
    ignore,
    never,
    on,
)
from yarnsm.records import ContainerState, YarnApplicationState


class Door(State):
    SHUT = auto()
    OPEN = auto()
    GONE = auto()


class Other(State):
    OPEN = auto()
    HELD = auto()


@define(eq=False)
class Thing(Entity):
    machine = "door"


@frozen
class PushHard(Event[Thing]):
    machine = "door"


@frozen
class Knock(Event[Thing]):
    machine = "door"


def unlocked(thing, event, view):
    return view


def door(rows, **changes):
    parts = {"states": tuple(Door), "events": [PushHard, Knock], "initial": Door.SHUT}
    return Chart(name="door", rows=rows, **parts | changes)


def test_an_event_is_named_after_its_class():
    assert PushHard.name == "PUSH_HARD"


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ({Door.SHUT: [on(Knock), on(Knock, to=Door.OPEN)]}, "no guard shadows"),
        ({Door.SHUT: [ignore(Knock), on(Knock, when=unlocked)]}, "no guard shadows"),
        ({Door.SHUT: [on(Knock, when=unlocked)] * 2 + [on(Knock)]}, "same guard"),
        ({Door.SHUT: [on(Knock, when=unlocked, to=Door.OPEN)]}, "SHUT on KNOCK.*no default"),
        ({Door.SHUT: [on(Knock, to=Other.OPEN)]}, "unknown state Other.OPEN"),
        ({Door.SHUT: [on(Knock, to="OPEN")]}, "unknown state str.OPEN"),
        ({Door.SHUT: [on(Knock, when=bound_for(Other.HELD)), on(Knock)]}, "unknown state"),
        ({Other.HELD: []}, "unknown state Other.HELD"),
        ({Door.SHUT: [on(app.Kill)]}, "unknown event Kill"),
        ({Door.SHUT: [on(Knock, when=lambda *_: True), on(Knock)]}, "named function"),
        ({Door.OPEN: [on(Knock)]}, "OPEN has rows, but no row leads to it"),
    ],
)
def test_a_bad_table_fails_when_it_is_built(rows, complaint):
    with pytest.raises(ChartError, match=complaint):
        door(rows)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"states": (*Door, Other.OPEN)}, "two states are named OPEN"),
        ({"states": (*Door, "AJAR")}, "not a member of a State enum"),
        ({"events": [app.Kill]}, "not an event of door"),
        ({"events": [dict]}, "not an event class"),
        ({"public": {Door.SHUT: Door.SHUT}}, "OPEN names no public state"),
    ],
)
def test_bad_declarations_fail_too(changes, complaint):
    with pytest.raises(ChartError, match=complaint):
        door({}, **changes)


@pytest.mark.parametrize(("answer", "ends"), [("any true value", Door.OPEN), (0, Door.SHUT)])
def test_the_first_passing_row_wins_and_a_declared_one_never_does(answer, ends):
    seen = []
    rows = [
        never(Knock, to=Door.GONE),
        on(Knock, when=unlocked, to=Door.OPEN, do=lambda thing, *_: seen.append(thing.state)),
        on(Knock, do=lambda thing, *_: seen.append(thing.state)),
    ]
    chart, thing = door({Door.SHUT: rows}), Thing("front")
    thing.state = Door.SHUT
    assert chart.triggers[PushHard](thing, PushHard(), answer) is None
    chart.triggers[Knock](thing, Knock(), answer)
    assert (seen, thing.state) == ([Door.SHUT], ends)
    assert ("SHUT", "KNOCK", "GONE") in chart.table.triples


def test_deriving_replaces_rows_and_leaves_the_original():
    failed = app.State.FAILED
    derived = app.CHART.derive(
        rows={failed: [on(app.Kill, to=app.State.KILLED)]}, remove={app.State.KILLED: [app.Start]}
    )
    assert derived.table.triples ^ app.CHART.table.triples == {
        ("FAILED", "KILL", "KILLED"),
        ("FAILED", "KILL", "FAILED"),
        ("KILLED", "START", "KILLED"),
    }


def test_a_new_state_must_name_a_public_state_of_its_own_machine():
    with pytest.raises(ChartError, match="must be a member of YarnApplicationState"):
        app.CHART.derive(states={Other.HELD: ContainerState.C_NEW})
    with pytest.raises(ChartError, match="no row leads to it"):
        app.CHART.derive(
            states={Other.HELD: YarnApplicationState.NEW}, rows={Other.HELD: [ignore(app.Kill)]}
        )


def moves(table):
    return {(arc.source, arc.target) for arc in table.arcs if arc.source != arc.target}


def test_the_public_application_chart_knows_where_each_wait_leads():
    table = app.CHART.views["public"]
    assert set(table.states) == set(YarnApplicationState)
    assert {to for source, to in moves(table) if source == "SUBMITTED"} == {
        "ACCEPTED",
        "FAILED",
        "KILLED",
    }
    assert {to for source, to in moves(table) if source == "RUNNING"} == {
        "ACCEPTED",
        "FINISHED",
        "FAILED",
        "KILLED",
    }
    assert table.final_states == {"FINISHED", "FAILED", "KILLED"}
    shown = (a for a in table.arcs if a.kind is ArcKind.HANDLED and a.source == "RUNNING")
    assert {a.guard for a in shown if (a.event, a.target) == ("KILL", "FINISHED")} == {
        "then ATTEMPT_FINISHED",
        "then ATTEMPT_UNREGISTERED",
    }


@pytest.mark.parametrize("machine", ["container", "nm-container"])
def test_the_public_container_chart_starts_unreported(machine):
    table = CHARTS[machine].views["public"]
    assert table.initial == "C_NEW"
    assert moves(table) == {
        ("C_NEW", "C_RUNNING"),
        ("C_NEW", "C_COMPLETE"),
        ("C_RUNNING", "C_COMPLETE"),
    }


def test_the_stock_machine_runs_an_object_of_ones_own():
    class Job:
        retries = 1

        def can_retry(self):
            self.retries -= 1
            return self.retries + 1

    job = Job()
    assert type(app.CHART.to_machine(job)) is Machine
    for trigger in (
        "start",
        "app_new_saved",
        "app_accepted",
        "attempt_registered",
        "attempt_failed",
    ):
        job.trigger(trigger)
    assert job.state is app.State.ACCEPTED
    job.attempt_failed()
    job.app_update_saved()
    assert job.is_FAILED()
    with pytest.raises(MachineError):
        job.start()


@pytest.mark.parametrize("machine", CHARTS)
def test_every_chart_exports_all_of_its_arcs(machine):
    stock = CHARTS[machine].to_machine()
    arcs = {
        (source, name.upper(), each.dest or source)
        for name, event in stock.events.items()
        for source, transitions in event.transitions.items()
        for each in transitions
    }
    live = (arc for arc in CHARTS[machine].table.arcs if arc.kind is not ArcKind.NEVER)
    assert arcs == {(arc.source, arc.event, arc.target) for arc in live}


def test_removing_what_a_state_does_not_take_is_refused():
    from yarnsm import app, attempt

    with pytest.raises(ChartError, match="NEW has no row for"):
        app.CHART.derive(remove={app.State.NEW: [attempt.Kill]})
