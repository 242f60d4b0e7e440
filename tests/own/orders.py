"""A chart with no YARN in it."""

from enum import auto

from attrs import define, frozen

from yarnsm.machine import Chart, Entity, Event, State, after, ignore, on


class S(State):
    PLACED = auto()
    PAID = auto()
    SHIPPED = auto()
    FAILED = auto()


@define(eq=False, repr=False)
class Order(Entity):
    price: int = 10
    in_stock: bool = True


@frozen
class OrderEvent(Event[Order]):
    machine = "order"
    id: str


@frozen
class Pay(OrderEvent):
    amount: int


@frozen
class Ship(OrderEvent):
    pass


@frozen
class Expire(OrderEvent):
    pass


def enough(order, event, view):
    return event.amount >= order.price


def in_stock(order, event, view):
    return order.in_stock


CHART = Chart(
    name="order",
    states=tuple(S),
    events=(Pay, Ship, Expire),
    initial=S.PLACED,
    rows={
        S.PLACED: [on(Pay, when=enough, to=S.PAID), on(Pay, to=S.PLACED), on(Expire, to=S.FAILED)],
        S.PAID: [on(Ship, when=in_stock, to=S.SHIPPED), ignore(Ship, Pay)],
    },
    timeouts={S.PLACED: after(30_000, Expire)},
)
