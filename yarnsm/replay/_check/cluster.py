"""What all applications' checks depend on: which daemon wrote which lines, and the nodes.

It is read from the chunks' outlines, in order.
"""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from attrs import define, field

from yarnsm.replay._check.daemons import Daemons
from yarnsm.replay._check.findings import Findings
from yarnsm.replay._check.invalid_events import InvalidEvents
from yarnsm.replay._check.lives import Span, Uptime
from yarnsm.replay._check.tracker import Tracker
from yarnsm.replay._options import Options
from yarnsm.replay._parse.batch import EntityRecord, Outline
from yarnsm.replay._parse.daemon.rotation import unrotated_name
from yarnsm.replay._records import (
    NOTICE,
    UNNAMED,
    Activity,
    BannerField,
    DaemonStart,
    Detail,
    EventLogStart,
    InvalidEventLine,
    Kind,
    Record,
    Remark,
    Transition,
)
from yarnsm.replay._rules import Rules
from yarnsm.replay._sources import UnreadableError
from yarnsm.replay._times import is_before
from yarnsm.replay.result import SEVERITIES, Finding

_MOST_UNNAMED = 20
_new: Any = tuple.__new__  # a NamedTuple's own constructor is a Python function


@define
class LogFile:
    """What has been read of one file."""

    rank: int
    """Its place in the order of reading."""
    lines: int = 0
    labels: dict[str, None] = field(factory=dict)
    """The tables that it was checked against, in words."""
    has_details: bool = False
    problem: UnreadableError | None = None
    original: str | None = None
    """The earlier file inside which it begins."""
    repeats_from: int = sys.maxsize
    starts: list[int] = field(factory=list)
    writers: list[tuple[Uptime, Uptime]] = field(factory=list)
    """From each of `starts` on, the ResourceManager and the NodeManager."""


class Cluster:
    """`openings` gives, for the content of a record, the logs that begin with it."""

    def __init__(self, options: Options, openings: Mapping[Hashable, list[str]]) -> None:
        self.files: dict[str, LogFile] = {}
        self.nodes: dict[str, Tracker] = {}
        self.node_managers: dict[str, list[Uptime]] = defaultdict(list)
        """For a node's id, the runs of its NodeManager."""
        self.findings = Findings()
        self.invalid_events = InvalidEvents()
        self.unnamed: list[Detail] = []
        """The first few diagnostics that name no entity."""
        self.histories: dict[str, Any] = {}
        """Those of the nodes that have been asked for."""
        self._options, self._openings = options.for_workers(), openings
        self._derived = {
            machine: Rules(chart.table, f"your {machine} chart", public=chart.public)
            for machine in options.charts
            if (chart := options.derived(machine))
        }
        self._originals: dict[str, str] = {}
        self._engines: dict[int, Uptime] = {}
        self._writers: dict[Hashable, Daemons] = {}
        """By all that may show a later file to be theirs: a name, a host, an entity's state."""

    def add(self, outline: Outline) -> int:
        """Take a file's next chunk, and return how many lines came before it."""
        name = outline.file
        if (file := self.files.get(name)) is None:
            file = self.files[name] = LogFile(len(self.files), original=self._originals.get(name))
            file.repeats_from = 0 if file.original else sys.maxsize
        before, file.problem = file.lines, outline.problem
        file.lines += outline.newlines
        file.has_details |= outline.has_details
        for content in outline.openings:
            for other in self._openings[content]:
                self._originals.setdefault(other, name)
        if outline.times and ("file", name) not in self._writers:
            self._begin(file, outline)
        if daemons := self._writers.get(("file", name)):
            records = [_new(type(each), (each[0] + before, *each[1:])) for each in outline.records]
            self._read(records, file, daemons)
            daemons.end_chunk(outline.last_stamp, outline.times and outline.times[1])
            keys = [*outline.last_states, *filter(None, [daemons.identity])]
            self._writers.update(dict.fromkeys(keys, daemons))
        return before

    def span_at(self, name: str, line: int) -> Span:
        """Return the lines around this one that the same daemons wrote."""
        file = self.files[name]
        index = bisect_right(file.starts, line)
        first, end = (
            file.starts[index - 1],
            min(file.starts[index : index + 1], default=sys.maxsize),
        )
        return Span(range(first, end), *file.writers[index - 1], first >= file.repeats_from)

    def position(self, record: EntityRecord) -> tuple[int, int]:
        """Return a record's place in the order of reading."""
        return self.files[record.file].rank, record.line

    @property
    def engines_last_heard(self) -> str | None:
        """The time of the last line of the last engine."""
        return next((uptime.last_heard for uptime in reversed(self._engines.values())), None)

    def _begin(self, file: LogFile, outline: Outline) -> None:
        is_daemon_log = not any(type(record) is EventLogStart for record in outline.records)
        daemons = next(self._continued(file, outline), None) if is_daemon_log else None
        daemons = daemons or Daemons(self._options, self._derived)
        self._writers["file", outline.file] = daemons
        if is_daemon_log:
            self._writers["name", unrotated_name(outline.file)] = daemons
        self._mark(file, 0, daemons)

    def _continued(self, file: LogFile, outline: Outline) -> Iterator[Daemons]:
        """Names mislead, but a file may carry on another's entities, or restart its daemon."""
        if original := self._writers.get(("file", file.original)):
            yield original
        starts = [index for index, each in enumerate(outline.records) if type(each) is DaemonStart]
        hosts = filter(
            None, (_identity(outline.records[index : index + 3]) for index in starts[:2])
        )
        for key in (("name", unrotated_name(outline.file)), *outline.first_states, *hosts):
            daemons = self._writers.get(key)
            if daemons and not is_before(outline.times and outline.times[0], daemons.last_stamp):
                yield daemons

    def _read(self, records: list[Record | Activity], file: LogFile, daemons: Daemons) -> None:  # noqa: C901
        for index, record in enumerate(records):
            repeats = record.line >= file.repeats_from
            match record:
                case Activity():
                    if daemons.take_activity(record, repeats):
                        self._mark(file, record.line, daemons)
                    file.labels[daemons.uptime_of(record.machine).rules(record.machine).label] = (
                        None
                    )
                case Detail() if record.id == NOTICE:
                    daemons.take_notice(record, repeats)
                case Detail() if record.id == UNNAMED:
                    self.unnamed += [record][: _MOST_UNNAMED - len(self.unnamed)]
                case Transition() | Detail():
                    self._take_nodes(record, daemons)
                case BannerField():
                    daemons.take_banner_field(record)
                case DaemonStart():
                    self._take_start(record, _identity(records[index : index + 3]), file, daemons)
                case EventLogStart():
                    daemons.start_event_log(record, self._engines)
                    self._mark(file, record.line, daemons)
                case InvalidEventLine():
                    span = self.span_at(record.file, record.line)
                    if machine := self.invalid_events.add(record, span):
                        file.labels[span.uptime_of(machine).rules(machine).label] = None
                case Remark(line, name, _, kind, message, id, severity):
                    severity = severity or SEVERITIES[kind]
                    self.findings.add(
                        Finding(
                            kind=kind,
                            severity=severity,
                            id=id,
                            file=name,
                            line=line,
                            message=message,
                        )
                    )

    def _take_start(
        self, start: DaemonStart, host: Hashable | None, file: LogFile, daemons: Daemons
    ) -> None:
        known = host is not None or start.line >= file.repeats_from
        if daemons.has_seen(start, host) and known:
            if start.line < file.repeats_from and file.labels:  # else it overlaps another file
                message = "from here the file repeats its earlier lines, which count once"
                self.findings.add(
                    Finding(kind="repeated-line", file=start.file, line=start.line, message=message)
                )
            file.repeats_from = min(file.repeats_from, start.line)
        else:
            daemons.restart(start)
        self._mark(file, start.line, daemons)

    def _take_nodes(self, record: EntityRecord, daemons: Daemons) -> None:
        tracker = self.nodes.get(record.id) or self.nodes.setdefault(record.id, Tracker(record.id))
        if record[3] == Kind.IDENTITY:
            self.node_managers[record.id].append(daemons.uptime_of("nm-app"))
        elif record[3] != Kind.REGISTERED or self._registers_anew(record, tracker):
            tracker.feed([record], self.span_at)

    def _registers_anew(self, record: EntityRecord, tracker: Tracker) -> bool:
        """A node registers again at every restart, as a rule in the same words."""
        earlier = (each for each in reversed(tracker.details) if each.kind == Kind.REGISTERED)
        return (last := next(earlier, None)) is None or last[3:] != record[3:]

    def _mark(self, file: LogFile, line: int, daemons: Daemons) -> None:
        file.starts.append(line)
        file.writers.append((daemons.uptime_of("app"), daemons.uptime_of("nm-app")))


def _identity(records: list[Any]) -> tuple[str, str, str] | None:
    """Return the daemon and the host of the banner with which these records begin."""
    hosts = (
        each.value for each in records[1:3] if type(each) is BannerField and each.name == "host"
    )
    return next((("host", records[0].daemon, host) for host in hosts), None)
