"""A state store that goes down, even in the middle of a write."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from yarnsm.hosting import Change, MemoryStore, Snapshot, StoreError
from yarnsm.lifecycles import app, effects
from yarnsm.simulation.faults.kinds import Fault

if TYPE_CHECKING:
    from yarnsm.simulation.world import World

_OUTAGE = 0.03
_REFUSAL = 0.015


class FlakyStore(MemoryStore):
    def __init__(self, world: World) -> None:
        super().__init__()
        self._world = world
        self._down_until = 0
        self._written = 0
        """How much of the batch that will be offered again is stored already."""

    def open(self) -> Snapshot:
        self._written = 0
        return super().open()

    def write(self, changes: Sequence[Change]) -> None:
        for change in () if self._world.probing else changes[self._written :]:
            if self._is_down(change):
                raise StoreError("the store is down")
            if not self._refuses(change):
                self._world.checker.on_save(change)
                super().write([change])
            self._written += 1
        self._written = 0

    def _is_down(self, change: Change) -> bool:
        world = self._world
        if world.loop.now >= self._down_until:
            place = f"at {type(change).__name__} of {world.name_of(change.id)}"
            if rng := world.injector.draw(Fault.STORE_FAILURE, place, _OUTAGE):
                outage = 1 + world.beats(rng, 6)
                world.trace.fault(f"the store goes down for {outage} ms, {place}")
                self._down_until = world.loop.now + outage
        return world.loop.now < self._down_until

    def _refuses(self, change: Change) -> bool:
        """As ZooKeeper does with a submission that is too large."""
        if not isinstance(change, effects.SaveApplication):
            return False
        if not isinstance(change.reply, app.AppNewSaved):
            return False
        client = self._world.client_of(change.id)
        if self._world.injector.draw(Fault.STORE_FAILURE, f"refusing {client.name}", _REFUSAL):
            self._world.trace.fault(f"the store refuses {client.name} as too large")
            client.refused = True
        return client.refused
