"""Properties that hold whatever is sent, in whatever order."""

import io
from functools import partial

import attrs
import pytest
import transitions

from tests.lifecycles.walk import SETTINGS, Walk
from yarnsm import CHARTS, Engine, reports
from yarnsm.engine import eventlog
from yarnsm.engine.rerun import Rerun
from yarnsm.machine import ArcKind
from yarnsm.records import Resource

pytestmark = pytest.mark.slow


def live_rows(chart):
    for state in chart.rows:
        for event in chart.events:
            for rank, row in enumerate(chart.rows_for(state, event)):
                if row.kind is not ArcKind.NEVER:
                    yield (chart.name, str(state), event.name, rank), state, event, row


def test_every_row_fires_through_its_real_guards_and_actions():
    unfired = {key for chart in CHARTS.values() for key, *_ in live_rows(chart)}

    def watched(chart):
        def fire(real, entity, event, ctx):
            state = entity.state
            if row := real(entity, event, ctx):
                rank = chart.rows_for(state, type(event)).index(row)
                unfired.discard((chart.name, str(state), event.name, rank))
            return row

        return with_triggers(chart, {e: partial(fire, real) for e, real in chart.triggers.items()})

    charts = [watched(chart) for chart in CHARTS.values()]
    for seed in range(1000):
        focus, wanted = sorted(unfired)[seed % len(unfired)][0], {key[:3] for key in unfired}
        walk = Walk(Engine(SETTINGS, charts=charts), seed, focus, wanted)
        for _ in range(500):
            walk.step()
        if not unfired:
            break
    assert sorted(unfired) == []


def with_triggers(chart, triggers):
    copy = attrs.evolve(chart)
    object.__setattr__(copy, "triggers", triggers)
    return copy


def on_a_stock_machine(chart):
    """The same rows, guards and actions, run by `transitions` with nothing overridden."""
    machine = transitions.Machine(
        None,
        list(chart.states),
        chart.initial,
        auto_transitions=False,
        ignore_invalid_triggers=True,
    )

    def act(row, entity, event, ctx, taken):
        taken.append(row)
        entity.bound_for = row.then or entity.bound_for
        if row.action:
            row.action(entity, event, ctx)

    def passes(row, entity, event, ctx, taken):
        return row.guard is None or row.guard(entity, event, ctx)

    for _, state, event, row in live_rows(chart):
        machine.add_transition(
            event.name, state, row.target, conditions=partial(passes, row), before=partial(act, row)
        )

    def fire(entity, event, ctx):
        taken = []
        if event.name in machine.events:
            machine.events[event.name].trigger(entity, entity, event, ctx, taken)
        return taken[0] if taken else None

    return with_triggers(chart, dict.fromkeys(chart.events, fire))


def logged_walk(seed, **options):
    log = io.StringIO()
    walk = Walk(Engine(SETTINGS, log=log, **options), seed)
    effects = [walk.step() for _ in range(500)]
    return log.getvalue().splitlines(), effects, walk.engine


def test_the_fast_path_agrees_with_a_stock_machine():
    stock = [on_a_stock_machine(chart) for chart in CHARTS.values()]
    for seed in range(12):
        (_, *ours), our_effects, _ = logged_walk(seed, on_invalid="record")
        (_, *theirs), their_effects, _ = logged_walk(seed, on_invalid="record", charts=stock)
        assert len(ours) > 500
        assert ours == theirs
        assert our_effects == their_effects


@pytest.mark.parametrize("seed", range(20))
def test_random_events_never_corrupt_an_entity(seed):
    engine = Engine(SETTINGS, history=4)
    shown = {}

    @engine.on_step
    def moves_only_along_its_charts(entity, step):
        chart = CHARTS[entity.machine]
        if step.outcome == "invalid":
            assert step.target is step.source
        else:
            assert (step.source, step.event.name, step.target) in chart.table.triples
            view = chart.views.get("sub-state", chart.views["public"])
            before = shown.get(entity, view.initial)
            assert (before, step.event.name, entity.public_state) in view.triples
        shown[entity] = entity.public_state

    walk = Walk(engine, seed)
    for _ in range(400):
        walk.step()
        check_books(engine)
    for each in engine.apps.values():
        assert reports.application_report(each, engine).to_bytes()
    for each in engine.nm_containers.values():
        assert reports.nm_container_status(each).to_bytes()


def check_books(engine):
    holding = [c for c in engine.containers.values() if c.holds_resources and c.guaranteed]
    assert engine.totals.used == sum((c.allocation.resource for c in holding), Resource())
    schedulable = [each.capability for each in engine.nodes.values() if each.schedulable]
    assert (engine.totals.nodes, engine.totals.capacity) == (
        len(schedulable),
        sum(schedulable, Resource()),
    )
    for each in engine.nodes.values():
        there = [*(c for c in holding if c.node is each), *each.dying.values()]
        assert each.used == sum((c.allocation.resource for c in there), Resource())
    for each in engine.containers.values():
        assert each.holds_resources == (each.state in ("ALLOCATED", "ACQUIRED", "RUNNING"))
        assert (each.id in each.app.containers) != (each.id in each.app.ended_containers)
        assert engine.apps[each.app.id] is each.app
    for each in engine.attempts.values():
        assert engine.apps[each.app.id].attempts[each.id] is each
        assert 0 <= each.progress <= 1
        assert len(each.history) <= 4


@pytest.mark.parametrize("seed", range(10))
def test_any_event_log_runs_again_the_same(seed):
    lines, _, engine = logged_walk(seed)
    header, *entries = map(eventlog.read_line, lines)
    rerun = Rerun(header)
    assert [difference for difference in map(rerun.feed, entries) if difference] == []
    rerun.unrecorded()
    engine.settle()
    assert [
        reports.application_report(each, rerun.engine) for each in rerun.engine.apps.values()
    ] == [reports.application_report(each, engine) for each in engine.apps.values()]
