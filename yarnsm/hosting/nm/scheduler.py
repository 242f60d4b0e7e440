"""Decides when a node's containers start, and which give way (Hadoop's ContainerScheduler)."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from yarnsm.hosting.driver import Driver
from yarnsm.lifecycles.nm_container import KillContainer, PauseContainer, ResumeContainer, State
from yarnsm.records import ContainerId, ExecutionType, ExitStatus, Resource

_MAKE_ROOM = "to make room for Guaranteed Container"


class ContainerScheduler:
    def __init__(self, driver: Driver, capability: Resource) -> None:
        self.capability = capability
        self.active: dict[ContainerId, None] = {}
        """Those that hold resources, oldest first. They keep them through a retry or an upgrade."""
        self.waiting: dict[ContainerId, Callable[[], object]] = {}
        """Each with what starts or resumes it."""
        self.giving_way: set[ContainerId] = set()
        self._driver, self._containers = driver, driver.engine.nm_containers
        self._settings = driver.engine.settings

    def schedule(
        self, container_id: ContainerId, start: Callable[[], object], *, has_place: bool
    ) -> None:
        if container_id in self.active:
            start()
        elif self.is_opportunistic(container_id) and not (has_place or self._has_free_place()):
            self._kill(container_id, "Opportunistic container queue is full.")
        else:
            self.waiting[container_id] = start
            self.start_waiting()

    def start_waiting(self) -> None:
        """Start guaranteed containers and then opportunistic ones, in order, while they fit."""
        while self.waiting:
            first = min(self.waiting, key=self.is_opportunistic)
            # With no queue, a guaranteed container is taken at the ResourceManager's word.
            is_forced = not (
                self._settings.opportunistic_queue_length or self.is_opportunistic(first)
            )
            if not (is_forced or self._fit([*self.active, first])):
                self._make_room()
                return
            self.active[first] = None
            self.waiting.pop(first)()

    def note_pause(self, container_id: ContainerId) -> None:
        """Queue a container that was paused to make room. Any other keeps its resources."""
        if container_id in self.giving_way:
            self.queue_paused(container_id)

    def queue_paused(self, container_id: ContainerId) -> None:
        resume = ResumeContainer(container_id, "Container Resumed as some resources freed up")
        self.waiting[container_id] = lambda: self._driver.answer(resume)
        self._free(container_id)

    def note_running(self, container_id: ContainerId) -> None:
        self.waiting.pop(container_id, None)
        self.active[container_id] = None

    def remove(self, container_id: ContainerId) -> None:
        self.waiting.pop(container_id, None)
        self._free(container_id)

    def shed(self, most: int) -> None:
        """Kill the queued opportunistic containers that pass the ResourceManager's limit."""
        unstarted = [c for c in self.queued() if self._containers[c].state is not State.PAUSED]
        for container_id in unstarted[most:]:
            self._kill(container_id, "Container De-queued to meet NM queuing limits.")

    def queued(self) -> list[ContainerId]:
        return list(filter(self.is_opportunistic, self.waiting))

    def is_opportunistic(self, container_id: ContainerId) -> bool:
        kind = self._containers[container_id].allocation.execution_type
        return kind == ExecutionType.OPPORTUNISTIC

    def size_of(self, container_ids: Iterable[ContainerId]) -> Resource:
        return sum((self._containers[c].allocation.resource for c in container_ids), Resource())

    def _has_free_place(self) -> bool:
        return len(self.queued()) < self._settings.opportunistic_queue_length

    def _fit(self, container_ids: Iterable[ContainerId]) -> bool:
        return self.size_of(container_ids).fits_in(self.capability)

    def _free(self, container_id: ContainerId) -> None:
        self.giving_way.discard(container_id)
        self.active.pop(container_id, None)
        self.start_waiting()

    def _make_room(self) -> None:
        """Kill or pause the newest opportunistic containers, for the guaranteed ones that wait."""
        while guaranteed := [c for c in self.waiting if not self.is_opportunistic(c)]:
            staying = [c for c in self.active if c not in self.giving_way]
            victim = next(filter(self.is_opportunistic, reversed(staying)), None)
            if victim is None or self._fit([*staying, *guaranteed]):
                return
            self.giving_way.add(victim)
            is_running = self._containers[victim].state is State.RUNNING
            if is_running and self._settings.pause_for_preemption:
                self._driver.answer(PauseContainer(victim, f"Container Paused {_MAKE_ROOM}"))
            else:
                self._kill(victim, f"Container Killed {_MAKE_ROOM}.")

    def _kill(self, container_id: ContainerId, reason: str) -> None:
        status = ExitStatus.KILLED_BY_CONTAINER_SCHEDULER.value
        self._driver.answer(KillContainer(container_id, reason, status))
