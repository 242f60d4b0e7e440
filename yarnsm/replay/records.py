"""What reading gives and checking takes.

Records are named tuples because millions of them cross between processes. Each starts with its
line and file; what follows is its content, which is equal in every copy of a log. A `stamp` is
the time as it was written: see `times.parse_time`.
"""

from __future__ import annotations

from typing import NamedTuple

from attrs import define, field

NOTICE = ""
"""The id of a detail that is about its whole daemon, as a `Start` is."""
UNNAMED = "?"
"""The id of pasted diagnostics that don't say whose they are."""


class Transition(NamedTuple):
    line: int
    file: str
    stamp: str | None
    machine: str
    id: str
    source: str
    target: str
    event: str | None


class Start(NamedTuple):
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


class Refusal(NamedTuple):
    """One line of Hadoop's record of an invalid event. No line tells all."""

    line: int
    file: str
    stamp: str | None
    part: int
    """Its place among the lines of the record."""
    logger: str | None
    machine: str | None
    id: str | None
    state: str | None
    event: str | None


class Detail(NamedTuple):
    """What a line tells about an entity besides its state, under Hadoop's own field names."""

    line: int
    file: str
    stamp: str | None
    kind: str
    id: str
    fields: tuple[tuple[str, str], ...]
    text: str = ""
    """The start of the message, to show as evidence."""
    verbatim: bool = False
    """Whether the lines of its diagnostics are the lines of its file."""

    def get(self, name: str) -> str | None:
        return dict(self.fields).get(name)


class Unread(NamedTuple):
    """A line that looks like a transition and does not count as one."""

    line: int
    file: str
    stamp: None
    reason: str


Record = Transition | Start | BannerField | Refusal | Detail | Unread


@define(eq=False)
class Uptime:
    """One daemon from a start to its end: what a cause may know of the cluster."""

    start: Start | None = None
    """None if the log begins later."""
    restart: Start | None = None
    standby: Detail | None = None
    """The line on which a ResourceManager let go of its entities."""
    last_heard: str | None = None
    version: str | None = None
    nodes: list[History] = field(factory=list)
    notices: list[Detail] = field(factory=list)


@define(eq=False)
class History:
    """One life of an entity. Recovery, or a node's return, starts another under the same id."""

    steps: list[Transition]
    state: str | None
    """Where the steps have led, or None after one that can't be believed."""
    uptime: Uptime | None = None
    filed: bool = False
    """Whether it is in a case."""
