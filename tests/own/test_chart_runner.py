import asyncio
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from attrs import evolve, frozen

from tests.own.orders import CHART, Expire, OrderEvent, Pay, S, Ship
from yarnsm import ChartRunner, InvalidEventError, RefusedError, YarnsmError, app
from yarnsm.diagrams import render
from yarnsm.hosting import VirtualClock
from yarnsm.machine import ChartError, after, ignore, on
from yarnsm.replay import explain, replay


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture
def orders(clock):
    return ChartRunner(CHART, clock=clock, log="orders.jsonl")


def test_it_runs_with_history_and_says_what_became_of_each_event(orders, clock):
    order = orders.add("a", price=25)
    clock.advance(5)
    assert [orders.send(Pay("a", 25)), orders.send(Pay("a", 1))] == ["handled", "ignored"]
    with pytest.raises(InvalidEventError, match="order a is PAID, where EXPIRE is invalid"):
        orders.send(Expire("a"))
    assert not order.ended
    orders.send(Ship("a"))
    assert [(step.target, step.stay) for step in order.history] == [("PAID", 5), ("SHIPPED", 0)]
    assert (order.ended, orders["a"], "b" in orders) == (True, order, False)


def test_a_timeout_starts_again_on_reentry_and_stops_on_leaving(orders, clock):
    late, paid = orders.add("late"), orders.add("paid")
    orders.add("gone")
    clock.advance(20_000)
    orders.send(Pay("late", 1))
    orders.send(Pay("paid", 10))
    orders.remove("gone")
    assert orders.tick() == 30
    clock.advance(10**6)
    assert (orders.tick(), late.state, late.history[-1].stay, paid.state) == (
        None,
        "FAILED",
        50_000,
        "PAID",
    )


def test_would_take_asks_the_guards(orders):
    orders.add("a")
    orders.add("b", in_stock=False)
    assert orders.would_take("a") == {Pay: None, Expire: S.FAILED}
    orders.send(Pay("a", 10))
    orders.send(Pay("b", 10))
    assert (orders.would_take("a"), orders.would_take("b")) == ({Ship: S.SHIPPED}, {})


def pays_ten(order, event, view):
    match event:
        case Pay(amount=10):
            return True
    return False


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        (lambda order, event, view: isinstance(event, Pay), {Pay: S.PAID}),
        (lambda order, event, view: not isinstance(event, Pay), {Ship: S.PAID}),
        (lambda order, event, view: isinstance(event, Pay) and event.amount > 5, {Pay: None}),
        (lambda order, event, view: type(event) is Pay and event.amount > 5, {Pay: None}),
        (lambda order, event, view: {Pay: False, Ship: True}[type(event)], {Ship: S.PAID}),
        (lambda order, event, view: event == Ship("a"), {Ship: S.PAID}),
        (lambda order, event, view: getattr(event, "amount", 0) > 5, {Pay: None}),
        (pays_ten, {Pay: None}),
    ],
)
def test_would_take_lets_a_guard_ask_which_event_it_has(guard, expected):
    guard.__name__ = "guard"  # a chart refuses a lambda
    taken = [on(event, when=guard, to=S.PAID) for event in (Pay, Ship)]
    rows = {S.PLACED: [*taken, ignore(Pay, Ship)]}
    orders = ChartRunner(evolve(CHART, events=[Pay, Ship], rows=rows, timeouts={}))
    orders.add("a")
    assert orders.would_take("a") == expected


def test_would_take_hides_no_fault_of_a_guard():
    def faulty(order, event, view):
        return order.typo

    rows = {S.PLACED: [on(Pay, when=faulty, to=S.PAID), on(Pay)]}
    orders = ChartRunner(evolve(CHART, events=[Pay], rows=rows, timeouts={}))
    with pytest.raises(AttributeError, match="typo"):
        orders.would_take(orders.add("a").id)


@pytest.mark.parametrize("id", ["b", "a"])
def test_an_observer_gets_the_entity_that_it_adds(orders, clock, id):
    def order_again(order, step):
        orders.remove("a")
        added.append(new := orders.add(id, price=7))
        added.append(new.state)
        orders.send(Pay(id, 7))

    added = []
    orders.engine.on_enter(S.FAILED, order_again)
    orders.send(Expire(orders.add("a").id))
    assert (added, orders[id].state) == ([orders[id], "PLACED"], "PAID")
    assert replay("orders.jsonl", charts=[CHART]).findings == ()


def test_mistakes_are_named(orders):
    orders.add("a")
    with pytest.raises(RefusedError, match="order a already exists"):
        orders.add("a")
    with pytest.raises(RefusedError, match="colour"):
        orders.add("b", colour="red")
    with pytest.raises(RefusedError, match=r"there is no order b$"):
        orders.send(Ship("b"))
    with pytest.raises(ChartError, match="one of YARN's"):
        ChartRunner(app.CHART)
    with pytest.raises(ChartError, match="PAID has no row for its timeout"):
        evolve(CHART, timeouts={S.PAID: after(1, Expire)})
    with pytest.raises(ChartError, match="from an id alone"):
        evolve(CHART, timeouts={S.PAID: after(1, Pay)})


def test_its_log_is_run_again_through_its_guards(orders, clock):
    for id in "ab":
        orders.add(id, price=25)
    orders.send(Pay("a", 25))
    orders.remove("a")
    orders.add("a")
    orders.send(Pay("a", 10))
    clock.advance(30_000)
    orders.tick()
    result = replay("orders.jsonl", charts=[CHART])
    assert (result.findings, result.failures, result.transitions["order"]) == ((), (), 3)
    assert {each.id: each.state for each in result.applications} == {"a": "PAID", "b": "FAILED"}
    assert [step.event for step in explain("b", "orders.jsonl", charts=[CHART]).timeline] == [
        "EXPIRE"
    ]
    Path("bad.jsonl").write_text(
        Path("orders.jsonl").read_text().replace('"amount":25', '"amount":2')
    )
    assert [(e.kind, e.line) for e in replay("bad.jsonl", charts=[CHART]).errors] == [
        ("rerun-difference", 5)
    ]
    with pytest.raises(YarnsmError, match="a chart named order; name it with --chart"):
        replay("orders.jsonl")


def test_a_bare_log_is_checked_from_the_initial_state():
    Path("log.csv").write_text("id,event\na,pay\na,ship\nb,ship\n")
    [error] = replay("log.csv", charts=[CHART]).errors
    assert (error.line, error.message[:30]) == (4, "b: SHIP is invalid in PLACED; ")


def test_it_is_drawn_with_its_timeout():
    assert "after 30 s: EXPIRE" in render(CHART, "svg")


def test_a_stream_keeps_the_timers_firing():
    async def first_move():
        orders = ChartRunner(evolve(CHART, timeouts={S.PLACED: after(5, Expire)}))
        stream = orders.transitions()
        orders.add("a")
        return await anext(stream)

    assert str(asyncio.run(first_move())) == "a: PLACED -> FAILED on EXPIRE"


def noting(kind, expected=None):
    """Return an event with a field of this type, and a chart whose guard compares that field."""

    @frozen
    class Note(OrderEvent):
        value: kind

    def same(order, event, view):
        return event.value == expected

    rows = {S.PLACED: [on(Note, when=same, to=S.PAID), on(Note)]}
    return Note, evolve(CHART, events=[Note], rows=rows, timeouts={})


@frozen
class Part:
    parts: "list[Part]"


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (list[str], ["a"]),
        (tuple[list[int], ...], ([1], [])),
        (dict[int, bytes] | None, {1: b"x"}),
        (S, S.PAID),
        (Part, Part([Part([])])),
        (Any, {"a": [1.5]}),
    ],
)
def test_a_field_comes_back_equal_from_the_log(kind, value):
    event, chart = noting(kind, value)
    orders = ChartRunner(chart, log="log")
    order = orders.add("a")
    orders.send(event("a", value))
    assert (order.state, replay("log", charts=[chart]).findings) == ("PAID", ())


@pytest.mark.parametrize(
    "kind", [datetime, list[Decimal], set[str], tuple[int, int], int | str, "Missing"]
)
def test_a_type_that_no_log_can_hold_is_refused_at_once_if_there_is_a_log(kind):
    _, chart = noting(kind)
    ChartRunner(chart)
    with pytest.raises(ChartError, match="chart 'order' can't be logged: Note"):
        ChartRunner(chart, log="log")
    assert not Path("log").exists()


@pytest.mark.parametrize(
    ("kind", "value"),
    [(list[int], (1,)), (Any, {1: 2}), (Any, {(1,): 2}), (Any, Decimal(1))],
)
def test_a_value_that_would_come_back_changed_is_refused_and_changes_nothing(kind, value):
    event, chart = noting(kind, value)
    orders = ChartRunner(chart, log="log")
    order, before = orders.add("a"), Path("log").read_text()
    with pytest.raises(RefusedError, match="the log can't hold this: Note"):
        orders.send(event("a", value))
    with pytest.raises(RefusedError, match=r"the log can't hold this: Add\.fields"):
        orders.add("b", price=(1, 2))
    assert (order.state, list(orders.entities), Path("log").read_text()) == (
        "PLACED",
        ["a"],
        before,
    )
