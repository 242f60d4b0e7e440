"""What applications, users and queues hold and wait for, kept up to date as it changes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from attrs import define, field

from yarnsm.hosting.scheduling.demand import Ask
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.container import RMContainer
from yarnsm.records import ContainerId, ExecutionType, Resource
from yarnsm.records.resources import NOTHING


@define
class Usage:
    """Sums over guaranteed containers. Read it and let go of it: it may or may not stay current."""

    used: Resource = NOTHING
    containers: int = 0
    reserved: Resource = NOTHING
    reserved_containers: int = 0
    pending: Resource = NOTHING
    pending_containers: int = 0
    _apps: int = field(default=0, init=False, repr=False, eq=False)

    @property
    def held(self) -> Resource:
        """What is used or reserved."""
        return self.used + self.reserved if self.reserved_containers else self.used


_Key = tuple[App | str | None, str | None, str | None]
"""An application or a queue, a user, and a partition. None stands for all."""

_USED, _RESERVED, _PENDING = range(3)


class _Charge(NamedTuple):
    kind: int
    partition: str
    size: Resource
    times: int = 1


@define(eq=False)
class _Account:
    app: App
    queue: str
    submitted_to: str
    """The application's own queue. A scheduler may charge it to another."""
    charges: dict[ContainerId | Ask, _Charge] = field(factory=dict)
    sums: dict[str, list[Usage]] = field(factory=dict)
    """By partition, all that it counts towards."""

    def keys(self, partition: str) -> Iterator[_Key]:
        app, queue = self.app, self.queue
        yield from ((app, None, partition), (app, None, None))
        yield queue, app.user, partition
        while queue:
            yield queue, None, partition
            queue = queue.rpartition(".")[0]
        yield from ((None, None, partition), (None, app.user, partition))


class Ledger:
    def __init__(self) -> None:
        self.sums: dict[_Key, Usage] = {}
        self.changed: dict[tuple[App, str], None] = {}
        """The applications and partitions that the scheduler has yet to be told of."""
        self._accounts: dict[App, _Account] = {}

    def note_ask(self, ask: Ask) -> None:
        guaranteed = ask.execution_type != ExecutionType.OPPORTUNISTIC
        charge = _Charge(_PENDING, ask.partition, ask.resource, ask.count)
        self._set(ask.app, ask, charge if ask.count > 0 and guaranteed else None)
        self.changed[ask.app, charge.partition] = None

    def note_container(self, container: RMContainer) -> None:
        size, charge = container.allocation.resource, None
        if container.holds_resources and container.guaranteed:
            charge = _Charge(_USED, container.node.partition, size)
        elif container.reserved_resource and container.id in container.app.containers:
            charge = _Charge(_RESERVED, container.node.partition, size)
        self._set(container.app, container.id, charge)

    def charge_to(self, app: App, queue: str) -> None:
        charges = self._accounts[app].charges.copy() if app in self._accounts else {}
        self.close(app)
        self._accounts[app] = _Account(app, queue, app.queue)
        for what, charge in charges.items():
            self._set(app, what, charge)

    def queue_of(self, app: App) -> str:
        return self._accounts[app].queue if app in self._accounts else app.queue

    def note_app(self, app: App) -> None:
        if (account := self._accounts.get(app)) and account.submitted_to != app.queue:
            self.charge_to(app, app.queue)

    def close(self, app: App) -> None:
        if account := self._accounts.get(app):
            for what in list(account.charges):
                self._set(app, what, None)
            del self._accounts[app]
            self._leave(account, list(account.sums))

    def _enter(self, account: _Account, partition: str) -> list[Usage]:
        sums = [self.sums.setdefault(key, Usage()) for key in account.keys(partition)]
        for each in sums:
            each._apps += 1
        self._leave(account, [p for p, (own, *_) in account.sums.items() if _is_empty(own)])
        account.sums[partition] = sums
        return sums

    def _leave(self, account: _Account, partitions: list[str]) -> None:
        for partition in partitions:
            del account.sums[partition]
            for key in account.keys(partition):
                self.sums[key]._apps -= 1
                if not self.sums[key]._apps:
                    del self.sums[key]

    def _set(self, app: App, what: ContainerId | Ask, charge: _Charge | None) -> None:
        if (account := self._accounts.get(app)) is None:
            if charge is None:
                return
            account = self._accounts[app] = _Account(app, app.queue, app.queue)
        old = account.charges.pop(what, None)
        if charge:
            account.charges[what] = charge
        if old and charge and old[:3] == charge[:3]:
            self._add(account, charge, charge.times - old.times)
            return
        if old:
            self._add(account, old, -old.times)
        if charge:
            self._add(account, charge, charge.times)

    def _add(self, account: _Account, charge: _Charge, times: int) -> None:
        if not times:
            return
        kind, partition, size, _ = charge
        sums = account.sums.get(partition) or self._enter(account, partition)
        amount, before, after = size if times == 1 else size * times, None, NOTHING
        for each in sums:  # neighbours often hold the same, and then one addition serves
            if kind == _USED:
                if each.used is not before:
                    before, after = each.used, each.used + amount
                each.used = after
                each.containers += times
            elif kind == _PENDING:
                if each.pending is not before:
                    before, after = each.pending, each.pending + amount
                each.pending = after
                each.pending_containers += times
            else:
                each.reserved += amount
                each.reserved_containers += times
        self.changed[account.app, partition] = None


def _is_empty(usage: Usage) -> bool:
    return not (usage.containers or usage.reserved_containers or usage.pending_containers)
