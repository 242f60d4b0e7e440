"""What every kind of log is parsed into.

Records are named tuples because there are millions. Each starts with its line and file; what
follows is its content, which is equal in every copy of a log. A `stamp` is the time as it was
written: see `_times.parse_time`.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from yarnsm.replay._rules import Rules
    from yarnsm.replay.result import Severity

new: Any = tuple.__new__
"""Makes a record from its class and its values, in a third of its constructor's time."""
NO_FILE = ""
"""The file of records that a running server made from its memory."""
LONGEST_TEXT = 300
"""The most of a line that is shown as evidence."""
NOTICE = ""
"""The id of a detail that is about its whole daemon."""
UNNAMED = "?"
"""The id of a detail that does not say whose it is."""
JOB = "job"
"""The machine of a plain job's steps."""


class Kind(StrEnum):
    """What a detail tells."""

    # Of an application
    SUBMITTED = auto()
    ACCEPTED = auto()
    PENDING = auto()
    ACTIVATED = auto()
    HELD = auto()
    LIFETIME = auto()
    REFUSED = auto()
    KILLED = auto()
    FAILED = auto()
    AUDITED = auto()
    SUMMARY = auto()
    REPORT = auto()
    VERDICT = auto()
    """An AM's own word on how its attempt went."""
    INVALID_ASK = auto()
    NOT_FOUND = auto()
    # Of an attempt or a container
    MASTER = auto()
    PLACED = auto()
    SIZED = auto()
    NOT_LOCALISED = auto()
    LAUNCH_FAILED = auto()
    OVER_LIMIT = auto()
    PREEMPTED = auto()
    STOPPED = auto()
    EXITED = auto()
    NO_PID = auto()
    # Of a node
    REGISTERED = auto()
    IDENTITY = auto()
    UNHEALTHY = auto()
    NODE_REPORT = auto()
    # Of any entity
    EVENT = auto()
    SAVING = auto()
    EXPIRED = auto()
    ENDED = auto()
    QUOTED = auto()
    ERROR = auto()
    NAMED = auto()
    # Of a daemon
    LAST_HEARD = auto()
    STANDBY = auto()
    SIGNAL = auto()
    FATAL = auto()
    STORE = auto()
    AM_LIMIT = auto()
    DISK = auto()
    RESYNC = auto()
    PAUSE = auto()
    # Of a plain job
    JOB_CALL = auto()


class Transition(NamedTuple):
    """A move of one entity. A bare log's row may leave out either state, which is then ""."""

    line: int
    file: str
    stamp: str | None
    machine: str
    id: str
    source: str
    target: str
    event: str | None


class Detail(NamedTuple):
    """What a line tells about an entity besides its state, under Hadoop's own field names."""

    line: int
    file: str
    stamp: str | None
    kind: str
    """The value of a Kind."""
    id: str
    fields: dict[str, str]
    text: str = ""
    """The start of the message, to show as evidence."""
    verbatim: bool = False
    """Whether the lines of its diagnostics are the lines of its file."""

    def get(self, name: str) -> str | None:
        return self.fields.get(name)


class DaemonStart(NamedTuple):
    """A daemon starts, or a ResourceManager becomes active, with no entity in memory."""

    line: int
    file: str
    stamp: str | None
    daemon: str
    new_process: bool


class BannerField(NamedTuple):
    """The host or the version of the daemon that has just started."""

    line: int
    file: str
    stamp: None
    name: str
    value: str


class EventLogStart(NamedTuple):
    """The start of a bare log, or of what one engine wrote, and the rules that it is held to."""

    line: int
    file: str
    stamp: str | None
    rules: Mapping[str, Rules]
    engine: int | None = None
    """A number for the engine, which comes again in a file that continues its log."""
    jobs: Mapping[str, str] | None = None
    """If the engine ran plain jobs, the id of each by that of its application."""


class InvalidEventLine(NamedTuple):
    """One line of the record of an invalid event. In Hadoop's, no line tells all."""

    line: int
    file: str
    stamp: str | None
    part: int
    """Its place among the lines of Hadoop's record, from 1."""
    logger: str | None
    machine: str | None
    id: str | None
    state: str | None
    event: str | None


class Remark(NamedTuple):
    """A finding of the parser's own, such as a line that it could not read."""

    line: int
    file: str
    stamp: str | None
    kind: str
    message: str
    id: str | None = None
    severity: Severity | None = None


class Activity(NamedTuple):
    """What the other entities need to know of a run of one machine's transitions."""

    line: int
    file: str
    stamp: str | None
    """Of the last of them."""
    machine: str
    first_steps: frozenset[str]
    """The states to which they led entities from NEW; or RECOVER, for that event."""
    since: str | None = None
    """The time of the first of them."""


Record = Transition | Detail | DaemonStart | BannerField | EventLogStart | InvalidEventLine | Remark
