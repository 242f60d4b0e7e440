"""The enums of YARN's public records."""

from __future__ import annotations

from enum import IntEnum, auto

from yarnsm.machine import State as Named


class YarnApplicationState(Named):
    NEW = auto()
    NEW_SAVING = auto()
    SUBMITTED = auto()
    ACCEPTED = auto()
    RUNNING = auto()
    FINISHED = auto()
    FAILED = auto()
    KILLED = auto()


class YarnApplicationAttemptState(Named):
    NEW = auto()
    SUBMITTED = auto()
    SCHEDULED = auto()
    ALLOCATED_SAVING = auto()
    ALLOCATED = auto()
    LAUNCHED = auto()
    RUNNING = auto()
    FINISHING = auto()
    FINISHED = auto()
    FAILED = auto()
    KILLED = auto()


class ContainerState(Named):
    C_NEW = auto()
    C_RUNNING = auto()
    C_COMPLETE = auto()


class ContainerSubState(Named):
    CSS_SCHEDULED = auto()
    CSS_RUNNING = auto()
    CSS_PAUSED = auto()
    CSS_COMPLETING = auto()
    CSS_DONE = auto()


class NodeState(Named):
    NEW = auto()
    RUNNING = auto()
    UNHEALTHY = auto()
    DECOMMISSIONED = auto()
    LOST = auto()
    REBOOTED = auto()
    DECOMMISSIONING = auto()
    SHUTDOWN = auto()


class FinalApplicationStatus(Named):
    UNDEFINED = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    KILLED = auto()
    ENDED = auto()


class LogAggregationStatus(Named):
    DISABLED = auto()
    NOT_START = auto()
    RUNNING = auto()
    RUNNING_WITH_FAILURE = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    TIME_OUT = auto()


class NodeUpdateType(Named):
    NODE_USABLE = auto()
    NODE_UNUSABLE = auto()
    NODE_DECOMMISSIONING = auto()


class ExecutionType(Named):
    GUARANTEED = auto()
    OPPORTUNISTIC = auto()


class ContainerUpdateType(Named):
    INCREASE_RESOURCE = auto()
    DECREASE_RESOURCE = auto()
    PROMOTE_EXECUTION_TYPE = auto()
    DEMOTE_EXECUTION_TYPE = auto()


class ContainerRetryPolicy(Named):
    NEVER_RETRY = auto()
    RETRY_ON_ALL_ERRORS = auto()
    RETRY_ON_SPECIFIC_ERROR_CODES = auto()


class SignalContainerCommand(Named):
    OUTPUT_THREAD_DUMP = auto()
    GRACEFUL_SHUTDOWN = auto()
    FORCEFUL_SHUTDOWN = auto()


class ApplicationAccessType(Named):
    VIEW_APP = auto()
    MODIFY_APP = auto()


class ApplicationTimeoutType(Named):
    LIFETIME = auto()


class LocalResourceType(Named):
    ARCHIVE = auto()
    FILE = auto()
    PATTERN = auto()


class LocalResourceVisibility(Named):
    PUBLIC = auto()
    PRIVATE = auto()
    APPLICATION = auto()


class ResourceType(Named):
    COUNTABLE = auto()


class ExitStatus(IntEnum):
    """The exit statuses that YARN gives a meaning. Any other is the process's own exit code."""

    meaning: str

    def __new__(cls, value: int, meaning: str = "") -> ExitStatus:
        member = int.__new__(cls, value)
        member._value_ = value
        member.meaning = meaning
        return member

    SUCCESS = 0, "it succeeded"
    INVALID = -1000, "it has not exited, or it never started"
    ABORTED = -100, "the ResourceManager took it back: released, expired, or its node was lost"
    DISKS_FAILED = -101, "too many of its node's disks had failed"
    PREEMPTED = -102, "the scheduler preempted it"
    KILLED_EXCEEDED_VMEM = -103, "it passed its virtual memory limit"
    KILLED_EXCEEDED_PMEM = -104, "it passed its physical memory limit"
    KILLED_BY_APPMASTER = -105, "its application master stopped it"
    KILLED_BY_RESOURCEMANAGER = -106, "the ResourceManager told its node to stop it"
    KILLED_AFTER_APP_COMPLETION = -107, "its application had ended"
    KILLED_BY_CONTAINER_SCHEDULER = -108, "its node needed the room for another container"
    KILLED_FOR_EXCESS_LOGS = -109, "its logs grew past their limit"
    FORCE_KILLED = 137, "it got SIGKILL"
    TERMINATED = 143, "it got SIGTERM"

    @classmethod
    def describe(cls, status: int) -> str:
        """Return any exit status in plain words."""
        try:
            return cls(status).meaning
        except ValueError:
            return f"its process exited with code {status}"
