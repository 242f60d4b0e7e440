"""What a derived chart adds survives a restart, and a chart that can strand is refused."""

import shutil
from enum import auto
from pathlib import Path

import pytest
from attrs import evolve

from tests.hosting.rm.rig import Master, Rig
from tests.own import orders
from yarnsm import ChartRunner, MemoryHost, app, attempt, container, effects, node
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import MemoryStore, SQLiteStore, VirtualClock
from yarnsm.machine import ChartError, State, after, ignore, on
from yarnsm.replay import replay

A, SHOWN = app.State, r.YarnApplicationState


class X(State):
    HELD = auto()
    ARCHIVED = auto()


@r.record
class Hold(app.AppEvent):
    by: str = ""


@r.record
class Release(app.AppEvent):
    pass


@r.record
class HoldAttempt(attempt.AttemptEvent):
    pass


@r.record
class HoldContainer(container.ContainerEvent):
    pass


@r.record
class HoldNode(node.NodeEvent):
    pass


def hold(entity, event, ctx):
    entity.data["by"] = event.by
    ctx.emit(effects.StartTimer(entity.id, "hold", 60_000, Release(entity.id)))


def held_app(rows, shown=SHOWN.RUNNING, **more):
    return app.CHART.derive(states={X.HELD: shown}, events=[Hold, Release], rows=rows, **more)


def pausing(machine, event):
    running = machine.State.RUNNING
    rows = {running: [on(event, to=X.HELD)], X.HELD: machine.CHART.rows[running]}
    return machine.CHART.derive(
        states={X.HELD: machine.CHART.shows(running)}, events=[event], rows=rows
    )


SUSPENDING = held_app(
    {
        A.RUNNING: [on(Hold, to=X.HELD, do=hold)],
        X.HELD: [on(Release, to=A.RUNNING), *app.CHART.rows[A.RUNNING]],
    }
)
APPROVING = held_app(
    {
        A.NEW_SAVING: [on(app.AppNewSaved, to=X.HELD)],
        X.HELD: [on(Release, to=A.SUBMITTED, do=app.CHART.rows[A.NEW_SAVING][0].action)],
    },
    SHOWN.NEW_SAVING,
    timeouts={X.HELD: after(60_000, Release)},
)


@pytest.fixture(params=["memory", "file"])
def restart(request, tmp_path):
    """Open a ResourceManager so many milliseconds on. At the end, their log must replay."""
    store = MemoryStore() if request.param == "memory" else SQLiteStore(tmp_path / "state.db")
    rigs, given = [], []

    def restart(*charts, later=0, **options):
        now = rigs[-1].clock.now() + later if rigs else 1_700_000_000_000
        for rig in rigs[-1:]:
            rig.rm.close()
        given.extend(charts)
        log = tmp_path / "log"
        rigs.append(Rig(store=store, charts=charts, clock=VirtualClock(now), log=log, **options))
        return rigs[-1]

    yield restart
    rigs[-1].rm.close()
    assert replay(tmp_path / "log", charts={each.name: each for each in given}).findings == ()


def test_a_state_its_data_and_its_timer_survive_restarts(restart):
    rig = restart(SUSPENDING)
    id = rig.master().app_id
    assert (
        rig.rm.send(Hold(id, "alice")),
        rig.rm.send(app.NodeUpdate(id, rig.node().id, "NODE_USABLE")),
    ) == ("handled", "handled")
    for _ in range(2):
        rig = restart(SUSPENDING, later=20_000)
        job = rig.rm.engine.apps[id]
        assert (job.state, job.data, rig.rm.report(id).state) == (
            "HELD",
            {"by": "alice"},
            "RUNNING",
        )
        Master(rig.rm, id)
        assert job.state == "HELD"
    assert rig.rm.tick() == 20
    rig.clock.advance(20_000)
    assert (rig.rm.report(id).state, job.state, rig.rm.metrics().invalid_events) == (
        "RUNNING",
        "RUNNING",
        {},
    )
    rig = restart(SUSPENDING)
    assert (rig.rm.engine.apps[id].state, rig.rm.engine.apps[id].data, rig.rm.tick()) == (
        "ACCEPTED",
        {"by": "alice"},
        900,
    )


def test_a_timer_that_ran_out_meanwhile_fires_before_the_master_is_back(restart):
    rig = restart(SUSPENDING)
    rig.rm.send(Hold(id := rig.master().app_id))
    rig = restart(SUSPENDING, later=90_000)
    Master(rig.rm, id)
    assert (rig.rm.engine.apps[id].state, rig.rm.metrics().invalid_events) == ("RUNNING", {})


def test_a_restart_does_not_get_past_an_approval(restart):
    id = restart(APPROVING).rm.submit("job")
    rig = restart(APPROVING, later=45_000)
    job = rig.rm.engine.apps[id]
    assert (job.state, job.attempts, rig.rm.tick()) == ("HELD", {}, 15)
    rig.clock.advance(15_000)
    assert rig.rm.report(id).state == "ACCEPTED"


def test_attempts_containers_and_nodes_keep_theirs_too(restart):
    charts = (
        pausing(attempt, HoldAttempt),
        pausing(container, HoldContainer),
        pausing(node, HoldNode),
    )
    rig = restart(*charts)
    worker, master = rig.node(), rig.master()
    kept, ended = master.run(worker, 2)
    for event in (
        HoldAttempt(master.id),
        HoldContainer(kept.id),
        HoldContainer(ended.id),
        HoldNode(worker.id),
    ):
        rig.rm.send(event)
    rig = restart(*charts)
    statuses = [
        r.NMContainerStatus(kept.id, r.ContainerState.C_RUNNING, kept.resource),
        r.NMContainerStatus(ended.id, r.ContainerState.C_COMPLETE, ended.resource),
    ]
    rig.node(container_statuses=statuses)
    Master(rig.rm, master.app_id, host="again")
    engine = rig.rm.engine
    entities = engine.attempts[master.id], engine.containers[kept.id], engine.nodes[worker.id]
    assert [each.state for each in entities] == ["HELD"] * 3
    assert engine.containers[ended.id].state == "COMPLETED"
    assert (rig.rm.report(master.app_id).state, entities[0].host) == ("RUNNING", "again")


@pytest.mark.parametrize("shown", [SHOWN.KILLED, None])
def test_a_derived_final_state_is_an_ending_before_and_after_a_restart(restart, shown):
    chart = app.CHART.derive(
        states={X.ARCHIVED: shown}, events=[Hold], rows={A.KILLED: [on(Hold, to=X.ARCHIVED)]}
    )
    rm = restart(chart).rm
    rm.client.force_kill_application(p.KillApplicationRequest(id := rm.submit("job")))
    assert rm.engine.apps[id].ended
    rm.send(Hold(id))
    for each in rm, restart(chart).rm:
        job = each.engine.apps[id]
        assert (job.state, job.ended, job.final_status) == ("ARCHIVED", True, "KILLED")
        assert job.public_state == "KILLED"


def test_without_its_chart_an_application_goes_on_with_a_warning(restart, caplog):
    id = restart(APPROVING).rm.submit("job")
    assert restart().rm.report(id).state == "ACCEPTED"
    assert f"{id} goes on without the state HELD" in caplog.text


def test_a_store_that_knows_no_extensions_is_offered_none(caplog):
    class Older(MemoryStore):
        def open(self):
            return evolve(super().open(), extensions=None)

        def write(self, changes):
            assert not any(isinstance(each, effects.SaveExtension) for each in changes)

    Rig(store=Older(), charts=[APPROVING]).rm.submit("job")
    assert "a restart will lose them" in caplog.text


def test_store_version_2_is_read_whole(tmp_path):
    sample = shutil.copy(Path(__file__).parents[1] / "stores/formats/store-2.db", tmp_path)
    with Rig(store=SQLiteStore(sample), charts=[SUSPENDING]).rm as rm:
        [job] = rm.engine.apps.values()
        assert (job.state, job.data, rm.tick()) == ("HELD", {"by": "zoë"}, 60)


TO_HELD = {A.RUNNING: [on(Hold, to=X.HELD)]}
BEFORE_ATTEMPT = {A.SUBMITTED: [on(app.AppAccepted, to=X.HELD)]}
KILL = app.CHART.rows_for(A.RUNNING, app.Kill)
NOTE = app.CHART.rows_for(A.RUNNING, app.NodeUpdate)[0].action


def draining(first, second, *, hears=True):
    """Put HELD between a kill and KILLING, with these actions on the way in and out."""
    rows = app.CHART.rows[A.KILLING if hears else A.RUNNING]
    return held_app(
        {
            A.RUNNING: [on(app.Kill, to=X.HELD, do=first)],
            X.HELD: [on(Release, to=A.KILLING, do=second), *rows],
        },
        None,
    )


def cut_short(machine, event, like):
    states = {X.HELD: machine.CHART.shows(machine.State[like])}
    rows = {machine.State.RUNNING: [on(event, to=X.HELD)]}
    return machine.CHART.derive(states=states, events=[event], rows=rows)


@pytest.mark.parametrize(
    ("derive", "words"),
    [
        (lambda: MemoryHost(charts=[held_app(TO_HELD)]), "no row leads from HELD to an ending"),
        (lambda: MemoryHost(charts=[held_app(TO_HELD, None)]), "no row leads from HELD"),
        (lambda: draining(None, None), "HELD leads to KILLING with no action"),
        (lambda: draining(None, NOTE), "HELD leads to KILLING with no action"),
        (lambda: draining(KILL[0].action, None, hears=False), "HELD leads to KILLING with no"),
        (lambda: held_app(TO_HELD, SHOWN.KILLED), "HELD is an ending that would leave the attempt"),
        (lambda: held_app({A.RUNNING: [on(Hold, to=A.KILLED)]}), "KILLED is an ending that would"),
        (lambda: cut_short(attempt, HoldAttempt, "KILLED"), "HELD is an ending reached with no"),
        (lambda: cut_short(container, HoldContainer, "KILLED"), "HELD is an ending reached with"),
        (lambda: held_app({**TO_HELD, X.HELD: KILL}), "HELD does not handle ATTEMPT_FAILED"),
        (lambda: held_app({**BEFORE_ATTEMPT, X.HELD: KILL}), "HELD leads to KILLING"),
        (lambda: app.CHART.derive(remove={A.KILLING: [app.AttemptKilled]}), "KILLING waits for"),
        (lambda: app.CHART.derive(remove={A.FINISHING: [app.AttemptFinished]}), "from FINISHING"),
        (
            lambda: held_app({A.RUNNING: [on(Hold, to=A.KILLING)]}),
            "RUNNING leads to KILLING with no",
        ),
        (
            lambda: attempt.CHART.derive(rows={attempt.State.RUNNING: [ignore(attempt.Kill)]}),
            "RUNNING does not handle KILL",
        ),
        (
            lambda: pausing(container, HoldContainer).derive(remove={X.HELD: [container.Kill]}),
            "HELD does not handle KILL",
        ),
    ],
)
def test_a_chart_that_can_strand_is_refused_and_the_state_named(derive, words):
    with pytest.raises(ChartError, match=f"can strand an entity: .*{words}"):
        derive()


def test_a_kill_ends_an_application_whose_row_started_no_attempt():
    host = MemoryHost(charts=[held_app({**BEFORE_ATTEMPT, X.HELD: [on(Release, to=A.ACCEPTED)]})])
    job = host.submit("job")
    host.send(Release(job.id))
    host.send(app.Kill(job.id))
    assert job.state == "KILLED"


@pytest.mark.parametrize(
    "derive",
    [
        lambda: draining(KILL[0].action, None),
        lambda: held_app(TO_HELD).derive(rows={X.HELD: app.CHART.rows[A.RUNNING]}),
    ],
    ids=["the kill is asked for on the way in", "two steps"],
)
def test_a_harmless_chart_is_accepted_and_a_kill_ends_it(derive):
    host = MemoryHost(charts=[derive()])
    job = host.submit("job")
    host.send(container.Launched(host.allocate(job, host.add_node()).id))
    host.send(attempt.Registered(job.current_attempt.id))
    host.send(app.Kill(job.id))
    assert (job.state, job.current_attempt.state) == ("KILLED", "KILLED")


@pytest.mark.parametrize("shown", [None, orders.S.PLACED, orders.S.FAILED])
def test_in_a_chart_of_ones_own_any_final_state_is_an_ending(shown):
    rows = {orders.S.PLACED: [on(orders.Ship, to=X.ARCHIVED)]}
    runner = ChartRunner(orders.CHART.derive(states={X.ARCHIVED: shown}, rows=rows))
    order = runner.add("a")
    runner.send(orders.Ship("a"))
    assert (order.state, order.ended) == ("ARCHIVED", True)
