import io

import attrs
import pytest

from tests.lifecycles.story import running
from yarnsm import (
    Engine,
    InvalidEventError,
    MemoryHost,
    RefusedError,
    UnknownEntityError,
    app,
    attempt,
    effects,
)
from yarnsm.machine import ChartError, Event, Outcome, Step, on
from yarnsm.records import ApplicationId, ApplicationSubmissionContext, ContainerState, Submitter

APP = ApplicationId(1, 1)
CREATE = app.Create(APP, ApplicationSubmissionContext(), Submitter("alice"))


def submitted(**options):
    engine = Engine(**options)
    for now, input in enumerate([CREATE, app.Start(APP), app.AppNewSaved(APP)]):
        engine.send(input, now * 10)
    return engine


def test_an_invalid_event_changes_nothing_and_tells_the_story():
    log = io.StringIO()
    engine = submitted(log=log)
    before = log.getvalue(), list(engine.apps[APP].history), engine.now
    with pytest.raises(InvalidEventError) as caught:
        engine.send(app.AttemptRegistered(APP), 99)
    assert str(caught.value).splitlines() == [
        "app application_1_0001 is SUBMITTED, where ATTEMPT_REGISTERED is invalid",
        "  accepts: KILL, APP_REJECTED, APP_ACCEPTED, NODE_UPDATE",
        "  unanswered: AddApplication, which waits for APP_ACCEPTED or APP_REJECTED",
        "  history:",
        "    10 NEW -> NEW_SAVING on START",
        "    20 NEW_SAVING -> SUBMITTED on APP_NEW_SAVED",
    ]
    assert (log.getvalue(), engine.apps[APP].history, engine.now) == before


def test_a_host_can_choose_to_record_and_go_on():
    engine = submitted(on_invalid="record")
    assert engine.send(app.AttemptRegistered(APP), 30) == []
    assert engine.apps[APP].history[-1].summary == "ATTEMPT_REGISTERED invalid in SUBMITTED"


def test_an_invalid_event_that_an_action_raises_is_always_only_recorded():
    host = MemoryHost(hold=[effects.LaunchMaster, effects.SaveAttempt])
    job = host.submit("job")
    host.allocate(job, host.add_node())
    host.send(host.held.pop().reply)
    host.engine.send(app.Kill(job.id), host.now, settle=False)
    host.send(attempt.Launched(job.current_attempt.id))  # it overtakes the kill
    assert job.history[-1].summary == "ATTEMPT_LAUNCHED invalid in KILLING"
    assert job.current_attempt.state == "FINAL_SAVING"


def test_what_is_unknown_or_made_twice_is_refused():
    engine = submitted()
    with pytest.raises(UnknownEntityError, match="no app application_1_0002"):
        engine.send(app.Kill(ApplicationId(1, 2)), 30)
    with pytest.raises(UnknownEntityError, match="not text"):
        engine.send(app.Kill(str(APP)), 30)
    with pytest.raises(RefusedError, match="already exists"):
        engine.send(CREATE, 30)
    with pytest.raises(RefusedError, match="not an event"):
        engine.send(app.Kill, 30)


def test_an_observer_that_raises_loses_no_event_effect_or_other_observer():
    engine, seen = submitted(), []
    engine.on_step(lambda entity, step: 1 / 0)
    engine.on_step(lambda entity, step: seen.append(step.target))
    with pytest.raises(ZeroDivisionError):
        engine.send(app.AppAccepted(APP), 30)
    assert seen == ["ACCEPTED", "SUBMITTED"]
    assert [type(effect) for effect in engine.settle()] == [effects.AddAttempt]


def test_the_memory_host_too_carries_on_past_an_observer_that_raises():
    host = MemoryHost()
    host.engine.on_enter(app.State.NEW_SAVING, lambda entity, step: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        host.submit("job")
    assert [each.state for each in host.engine.attempts.values()] == ["SCHEDULED"]


def test_an_action_that_raises_leaves_its_entity_and_the_queue():
    def broken(entity, event, ctx):
        raise KeyError("mine")

    chart = attempt.CHART.derive(
        rows={attempt.State.NEW: [on(attempt.Start, to=attempt.State.SUBMITTED, do=broken)]}
    )
    engine = submitted(charts=[chart])
    with pytest.raises(KeyError, match="mine"):
        engine.send(app.AppAccepted(APP), 30)
    assert (engine.apps[APP].state, engine.apps[APP].current_attempt.state) == ("ACCEPTED", "NEW")


def test_entering_tells_states_of_one_name_apart():
    host, seen = MemoryHost(), []
    host.engine.on_enter(attempt.State.RUNNING, lambda entity, step: seen.append(entity.machine))
    running(host)
    assert seen == ["attempt"]
    with pytest.raises(ChartError, match="none of the charts"):
        host.engine.on_enter(ContainerState.C_NEW, print)


def test_an_observer_may_send():
    engine = submitted()
    engine.on_enter(app.State.ACCEPTED, lambda entity, step: engine.send(app.Kill(APP), step.time))
    emitted = engine.send(app.AppAccepted(APP), 30)
    assert [type(effect) for effect in emitted] == [effects.AddAttempt, effects.SaveAttempt]


def test_stepping_one_event_at_a_time():
    engine = submitted()
    assert engine.send(app.AppAccepted(APP), 30, settle=False) == []
    assert [type(event) for event in engine.queued] == [attempt.Start]
    assert [type(effect) for effect in engine.step()] == [effects.AddAttempt]
    assert (engine.queued, engine.step()) == ((), [])


def test_time_in_each_state_outlasts_the_bounded_history():
    job = submitted(history=1).apps[APP]
    assert [(step.source, step.stay) for step in job.history] == [("NEW_SAVING", 10)]
    assert job.time_in_states(now=25) == {"NEW": 10, "NEW_SAVING": 10, "SUBMITTED": 5}


def test_accepts_lists_event_classes():
    engine = submitted()
    assert engine.accepts(engine.apps[APP]) == [
        app.Kill,
        app.AppRejected,
        app.AppAccepted,
        app.NodeUpdate,
    ]


@pytest.mark.parametrize("limit", [0, 1, 3, 32])
def test_history_is_the_steps_that_observers_saw_whenever_it_is_first_read(limit):
    engine, seen = Engine(history=limit, on_invalid="record"), []
    engine.on_arc(lambda *arc: lambda entity, step: seen.append(step) if step.id == APP else None)
    inputs = CREATE, app.Start(APP), app.AppNewSaved(APP), app.Kill(APP, "why"), app.Start(APP)
    for now, input in enumerate(inputs):
        engine.send(input, now * 10)
    job = engine.apps[APP]
    assert [step.outcome for step in seen] == ["handled"] * 3 + ["invalid"]
    assert job.history == seen[max(4 - limit, 0) :]
    assert job.time_in_states(45) == {"NEW": 10, "NEW_SAVING": 10, "SUBMITTED": 10, job.state: 15}


def test_an_observer_of_changes_hears_of_no_event_that_leaves_the_state_as_it_was():
    engine, changes, steps = submitted(), [], []
    engine.on_arc(lambda event, source, target: lambda *_: changes.append(event.name))
    engine.on_step(lambda entity, step: steps.append(step.event.name))
    engine.send(app.Kill(APP), 30)
    engine.send(app.Kill(APP), 40)
    assert (changes, steps) == (["KILL"], ["KILL", "KILL"])


def test_an_arcs_observer_is_made_for_its_event_and_states_until_it_is_unsubscribed():
    engine, seen = Engine(on_invalid="record"), []

    def make(*arc):
        return lambda entity, step: seen.append((arc, (type(step.event), step.source, step.target)))

    engine.on_arc(make)
    for input in CREATE, app.Start(APP), app.Start(APP):
        engine.send(input, 0)
    engine.unsubscribe(make)
    engine.send(app.Start(APP), 0)
    arcs = [(app.Start, "NEW", "NEW_SAVING"), (app.Start, "NEW_SAVING", "NEW_SAVING")]
    assert seen == [(arc, arc) for arc in arcs]


def test_a_maker_of_observers_that_raises_does_not_cut_the_step_short():
    engine = Engine()
    engine.on_arc(lambda *arc: 1 / 0)
    engine.send(CREATE, 0)
    with pytest.raises(ZeroDivisionError):
        engine.send(app.Start(APP), 5)
    job = engine.apps[APP]
    assert (job.public_state, job.entered_at, len(job.history)) == ("NEW_SAVING", 5, 1)


def test_an_entitys_own_remember_is_given_every_change_as_it_was_sent(monkeypatch):
    given = []
    monkeypatch.setattr(app.App, "remember", lambda self, step, limit: given.append(step.event))
    engine, start = Engine(), app.Start(APP)
    engine.send(CREATE, 0)
    engine.send(start, 0)
    assert [event is start for event in given] == [True]


def test_an_observer_hears_of_the_step_whose_action_subscribed_it():
    heard = []

    def subscribe(job, event, ctx):
        if ctx.now:
            engine.on_step(lambda entity, step: heard.append(step.time))

    chart = app.CHART.derive(rows={app.State.NEW: [on(app.AppUpdateSaved, do=subscribe)]})
    engine = Engine(charts=[chart])
    engine.send(CREATE, 0)
    for now in 0, 1:
        engine.send(app.AppUpdateSaved(APP), now)
    assert heard == [1]


def test_an_observer_hears_of_a_row_that_was_first_taken_before_it_came():
    engine, seen = Engine(), []
    for number in 1, 2, 3:
        id = ApplicationId(1, number)
        if number == 2:
            engine.on_enter(app.State.NEW_SAVING, lambda entity, step: seen.append(step.id.id))
        engine.send(attrs.evolve(CREATE, id=id), 0)
        engine.send(app.Start(id), 0)
    assert seen == [2, 3]


def test_history_holds_a_users_own_event_as_it_was_sent():
    @attrs.frozen(kw_only=True)
    class Hold(Event[app.App]):
        machine = "app"
        id: ApplicationId

    job, event = submitted().apps[APP], Hold(id=APP)
    job.remember(Step(30, APP, event, job.state, app.State.KILLED, Outcome.HANDLED, 20), 32)
    assert job.history[-1].event is event
    job.history = []
    assert job.history == []
