"""The event log: JSON Lines that hold every input, and every step that followed from it.

    {"format": "yarnsm-event-log", "version": 2, "engine": ..., "settings": ..., "charts": ...}
    {"time": 5, "machine": "app", "input": "START", "data": {"id": "application_1_0001"}}
    {"time": 5, "machine": "app", "id": ..., "event": "START", "from": ..., "to": ..., ...}

Each engine that writes to a file starts with a header, so a restart shows as another one. When
a file is rotated, or lines were lost, the header comes again with `"continues": [entries, time]`:
how many entries the engine had written before it, and the time of the last.

Version 2 added `continues`, charts of one's own, and the inputs of `Jobs` and of `engine.inputs`.
"""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import attrs

from yarnsm._version import __version__
from yarnsm.engine.inputs import load_input
from yarnsm.errors import YarnsmError
from yarnsm.lifecycles import CHARTS
from yarnsm.lifecycles.inputs import Input
from yarnsm.lifecycles.settings import Settings
from yarnsm.machine import Chart, Step
from yarnsm.machine.rows import name_of
from yarnsm.records import plain

FORMAT = "yarnsm-event-log"
VERSION = 2
HEADER_START = '{"format":'

_encode = json.JSONEncoder(separators=(",", ":")).encode


class EventLogError(YarnsmError):
    """A line of an event log that is not in the form that an engine writes."""


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


class EventLogWriter:
    def __init__(
        self, stream: Writable, settings: Settings, charts: Mapping[str, Chart[Any, Any]]
    ) -> None:
        if not hasattr(stream, "write"):
            raise TypeError("an engine opens no file: give it one that is open for text")
        self._stream = stream
        self._write(
            format=FORMAT,
            version=VERSION,
            engine=__version__,
            settings=attrs.asdict(settings),
            charts={name: fingerprint(chart) for name, chart in charts.items()},
            derived=[name for name, chart in charts.items() if chart is not CHARTS.get(name)],
        )

    def write_input(self, input: Input, time: int, overtook: int | None) -> None:
        """Write an input to the log.

        `overtook` counts the queued events handled since the last input, if more remain.
        """
        after = {} if overtook is None else {"after": overtook}
        data = plain.dump_fields(input)
        self._write(time=time, machine=input.machine, input=input.name, data=data, **after)

    def write_step(self, step: Step) -> None:
        self._write(**dict(zip(_STEP_KEYS, RecordedStep.of(step), strict=True)))

    def _write(self, **fields: object) -> None:
        self._stream.write(_encode(fields) + "\n")


def continuation(header: str, entries: int, last_entry: str) -> str:
    """Return the header for lines that can't follow the earlier ones directly."""
    if not entries:
        return header
    place = [entries, json.loads(last_entry)["time"]]
    return _encode({**json.loads(header), "continues": place}) + "\n"


def fingerprint(chart: Chart[Any, Any]) -> str:
    """Return a hash that changes when a row, or the name of a guard or action, does."""
    rows = sorted(
        f"{state} {event.name} {rank} {row.guard_name} "
        f"{row.target} {row.then} {name_of(row.action)}"
        for state in chart.rows
        for event in chart.events
        for rank, row in enumerate(chart.rows_for(state, event))
    )
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()[:12]


class Header(NamedTuple):
    engine: str
    settings: Settings
    charts: Mapping[str, str]
    derived: list[str]
    continues: tuple[int, int] | None = None


class RecordedInput(NamedTuple):
    time: int
    machine: str
    name: str
    data: Mapping[str, Any]
    after: int | None

    def load(self, charts: Mapping[str, Chart[Any, Any]]) -> Input:
        return load_input(charts, self.machine, self.name, self.data)


class RecordedStep(NamedTuple):
    time: int
    machine: str
    id: str
    event: str
    source: str
    target: str
    outcome: str

    @classmethod
    def of(cls, step: Step) -> RecordedStep:
        names = step.id, step.event.name, step.source, step.target, step.outcome
        return cls(step.time, step.machine, *map(str, names))

    def __str__(self) -> str:
        return f"{self.id} {self.source} -> {self.target} on {self.event} ({self.outcome})"


_STEP_KEYS = ("time", "machine", "id", "event", "from", "to", "outcome")


def is_header(line: str) -> bool:
    return line.lstrip().startswith("{") and f'"{FORMAT}"' in line and '"input"' not in line


def read_line(line: str) -> Header | RecordedInput | RecordedStep:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise EventLogError(f"not a whole line of JSON: {error}") from None
    if not isinstance(fields, dict):
        raise EventLogError("not a JSON object")
    if fields.get("format") == FORMAT:
        return _read_header(fields)
    time = _field(fields, "time", int)
    if "input" not in fields:
        return RecordedStep(time, *(_field(fields, key, str) for key in _STEP_KEYS[1:]))
    machine, name = _field(fields, "machine", str), _field(fields, "input", str)
    after = _field(fields, "after", int) if "after" in fields else None
    return RecordedInput(time, machine, name, _field(fields, "data", dict), after)


def _read_header(fields: dict[str, Any]) -> Header:
    if (version := _field(fields, "version", int)) > VERSION:
        raise EventLogError(
            f"this event log has format version {version}, and yarnsm {__version__} reads up to "
            f"{VERSION}; upgrade yarnsm"
        )
    known = attrs.fields_dict(Settings)  # a later engine may have more
    settings = {k: v for k, v in _field(fields, "settings", dict).items() if k in known}
    settings.setdefault("max_departed_nodes", sys.maxsize)  # an engine without it kept them all
    return Header(
        _field(fields, "engine", str),
        Settings(**settings),
        _field(fields, "charts", dict),
        _field(fields, "derived", list),
        _continues(fields),
    )


def _continues(fields: dict[str, Any]) -> tuple[int, int] | None:
    match fields.get("continues"):
        case None:
            return None
        case [int(entries), int(time)]:
            return entries, time
    raise EventLogError("'continues' is not a count and a time")


def _field(fields: dict[str, Any], key: str, kind: type) -> Any:
    if type(value := fields.get(key)) is not kind:
        raise EventLogError(f"{key!r} is missing or is not of type {kind.__name__}")
    return value
