"""An attempt, which is one try at running an application's master."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from enum import auto
from typing import TYPE_CHECKING

from attrs import define, field, frozen

from yarnsm import machine
from yarnsm.lifecycles.diagnostics import BoundedText
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.records import (
    ApplicationAttemptId,
    Container,
    ExitStatus,
    FinalApplicationStatus,
    Resource,
    StoredAttempt,
)

if TYPE_CHECKING:
    from yarnsm.lifecycles.app import App

UNAVAILABLE = "N/A"

_UNCOUNTED_EXITS = frozenset(
    {
        ExitStatus.ABORTED,
        ExitStatus.DISKS_FAILED,
        ExitStatus.PREEMPTED,
        ExitStatus.KILLED_BY_RESOURCEMANAGER,
    }
)


class State(machine.State):
    NEW = auto()
    SUBMITTED = auto()
    SCHEDULED = auto()
    ALLOCATED_SAVING = auto()
    ALLOCATED = auto()
    LAUNCHED_UNMANAGED_SAVING = auto()
    LAUNCHED = auto()
    RUNNING = auto()
    FINAL_SAVING = auto()
    FINISHING = auto()
    FINISHED = auto()
    FAILED = auto()
    KILLED = auto()


@frozen
class PendingOutcome:
    """An attempt's outcome, held in FINAL_SAVING until the store confirms it."""

    diagnostics: str = ""
    exit_status: int = ExitStatus.INVALID.value
    final_status: FinalApplicationStatus | None = None
    tracking_url: str | None = None
    kill_reason: str = ""
    completes_progress: bool = False
    stops_master: bool = False


@define(eq=False, repr=False, kw_only=True)
class Attempt(YarnEntity):
    """One try at running an application's master (Hadoop's RMAppAttempt)."""

    machine = "attempt"

    id: ApplicationAttemptId
    app: App
    proxied_tracking_url: str
    own_diagnostics: BoundedText
    launch_note: str = ""
    """How far the master's launch has got. It shows while there are no diagnostics."""
    original_tracking_url: str = UNAVAILABLE
    host: str = UNAVAILABLE
    rpc_port: int = -1
    progress: float = 0.0
    start_time: int = 0
    finish_time: int = 0
    master_container: Container | None = None
    master_exit_status: int = ExitStatus.INVALID.value
    final_status: FinalApplicationStatus | None = None
    ending: PendingOutcome = PendingOutcome()
    orphaned: bool = False
    """Its master has exited, and no later one will want its containers' completions."""

    allocated_containers: int = 0
    spent_resource_seconds: Counter[str] = field(factory=Counter)
    preempted_resource_seconds: Counter[str] = field(factory=Counter)
    preempted_resources: Resource = Resource()
    preempted_tasks: int = 0
    master_preempted: bool = False

    @property
    def diagnostics(self) -> str:
        return str(self.own_diagnostics) or self.launch_note

    @property
    def tracking_url(self) -> str:
        return self.original_tracking_url if self.app.unmanaged else self.proxied_tracking_url

    def failure_expired(self, now: int) -> bool:
        """Return whether it ended longer ago than the application's validity interval."""
        interval = self.app.context.attempt_failures_validity_interval or 0
        return interval > 0 and 0 < self.finish_time < now - interval

    def counts_as_failure(self, now: int) -> bool:
        """Return whether it counts against the application's `max_attempts`."""
        return self.master_exit_status not in _UNCOUNTED_EXITS and not self.failure_expired(now)

    def resource_seconds(self, now: int) -> Mapping[str, int]:
        """Return the resource-seconds of containers that ended in it, and live ones if current."""
        total = self.spent_resource_seconds.copy()
        if self is self.app.current_attempt:
            for container in self.app.containers.values():
                if container.holds_resources:
                    total.update(container.resource_seconds(now))
        return total

    def to_stored(self) -> StoredAttempt:
        """Return the record that a state store keeps of it when it starts."""
        return StoredAttempt(self.id, self.start_time, self.master_container)
