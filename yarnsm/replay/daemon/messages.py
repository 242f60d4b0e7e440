"""The messages that checking needs, and the record that each gives."""

from __future__ import annotations

import re
from functools import partial
from sys import intern

from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.ids import APP, ATTEMPT, CONTAINER, NODE
from yarnsm.replay.records import BannerField, Record, Refusal, Start, Transition, Unread
from yarnsm.replay.rules import release_rules

_LOOK_ALIKE = re.compile(
    r"State change from |\b(?:Container|Node) Transitioned from "
    r"|\b(?:Container|Application) \S{1,100} transitioned from "
)

_STATE_CHANGE = " State change from "
_TRANSITIONED = "ransitioned from "
_CANT_HANDLE = "an't handle this event at current state"
_INVALID_EVENT = "Invalid event"

# Some layouts put more after the message, but never a bare word.
_MOVE = r"from (\w++) to (\w++)(?: on event ?= ?(\w++))?(?! *\w)"
_AT_STATE = r"Invalid event: (?P<event>\w+) at (?P<state>\w+)"
_STARTING = re.compile(r"STARTUP_MSG: Starting (\w+)")
_BANNER_FIELD = re.compile(r"STARTUP_MSG: +(host|version) = ([\w.+-]+)")
_DISPATCHED = re.compile(rf"Processing (?:event for )?({APP}|{ATTEMPT}|{CONTAINER}) of type (\w+)")


def looks_like_transition(text: str) -> bool:
    quick = "State change from " in text or "ransitioned from " in text
    return quick and _LOOK_ALIKE.search(text) is not None


def _transition(machine: str, found: re.Match[str], line: Line) -> Record:
    id, source, target, event = found.groups()
    if target == "null":  # how a NodeManager up to 2.8 follows an invalid event
        return Refusal(line.number, line.file, line.stamp, 3, None, machine, id, source, None)
    if not line.finished and _may_be_cut(machine, found):
        return Unread(line.number, line.file, None, "the line is cut short")
    source, target, event = intern(source), intern(target), event and intern(event)
    return Transition(line.number, line.file, line.stamp, machine, id, source, target, event)


def _may_be_cut(machine: str, found: re.Match[str]) -> bool:
    """Whether an illegal line, had it gone on, could have been legal."""
    _, source, target, event = found.groups()
    moves = release_rules(machine, None).moves
    if found.end() < len(found.string) or (source != target and (source, event, target) in moves):
        return False
    if event:
        return any(s == source and t == target and e and e.startswith(event) for s, e, t in moves)
    return any(s == source and t != source and t.startswith(target) for s, _, t in moves)


def _refusal(part: int, machine: str | None, found: re.Match[str], line: Line) -> Record | None:
    told = found.groupdict()
    id, event = told.get("id"), told.get("event")
    if part == 2 and "diagnostics" in line.record_so_far().lower():
        return None  # some application's own exception
    if part == 2 and id is None:  # at DEBUG, the event was named just before it was refused
        for dispatched, name in _DISPATCHED.findall(line.text_before())[-1:]:
            id = dispatched if name == event else None
    state = told.get("state")
    return Refusal(line.number, line.file, line.stamp, part, line.logger, machine, id, state, event)


def _started(found: re.Match[str], line: Line) -> Record:
    return Start(line.number, line.file, line.record_stamp(), found[1], new_process=True)


def _became_active(found: re.Match[str], line: Line) -> Record:
    return Start(line.number, line.file, line.stamp, "ResourceManager", new_process=False)


def _banner_field(found: re.Match[str], line: Line) -> Record:
    return BannerField(line.number, line.file, None, found[1], found[2])


def _transitions(needle: str, machine: str, words: str) -> Message:
    return Message(needle, re.compile(f"{words} {_MOVE}", re.ASCII), partial(_transition, machine))


def _refusals(needle: str, part: int, machine: str | None, pattern: str) -> Message:
    return Message(needle, re.compile(pattern), partial(_refusal, part, machine), part == 2)


MESSAGES = (
    _transitions(_STATE_CHANGE, "attempt", f"({ATTEMPT}) State change"),
    _transitions(_STATE_CHANGE, "app", f"({APP}) State change"),
    _transitions(_TRANSITIONED, "container", f"({CONTAINER}) Container Transitioned"),
    _transitions(_TRANSITIONED, "nm-container", f"Container ({CONTAINER}) transitioned"),
    _transitions(_TRANSITIONED, "nm-app", f"Application ({APP}) transitioned"),
    _transitions(_TRANSITIONED, "node", f"({NODE}) Node Transitioned"),
    _refusals(_CANT_HANDLE, 1, "app", rf"App: (?P<id>{APP}) can't handle(?:.*?{_AT_STATE})?"),
    _refusals(
        _CANT_HANDLE,
        1,
        "attempt",
        rf"App attempt: (?P<id>{ATTEMPT}) can't handle(?:.*?{_AT_STATE})?",
    ),
    _refusals(
        _CANT_HANDLE,
        1,
        "nm-container",
        r"Can't handle this event at current state: Current: \[(?P<state>\w+)\], "
        rf"eventType: \[(?P<event>\w+)\](?:, container: \[(?P<id>{CONTAINER})\])?",
    ),
    _refusals(_CANT_HANDLE, 1, None, rf"Can't handle this event(?:.*?{_AT_STATE})?"),
    _refusals(
        _INVALID_EVENT,
        2,
        None,
        rf"(?:(?:org\.apache\.hadoop\.yarn\.state\.)?InvalidStateTransit\w+: )?{_AT_STATE}",
    ),
    _refusals(
        _INVALID_EVENT,
        3,
        "container",
        rf"Invalid event (?P<event>\w+) on container (?P<id>{CONTAINER})",
    ),
    _refusals(
        _INVALID_EVENT,
        3,
        "node",
        r"Invalid event (?P<event>\w+) on Node +(?P<id>\S+:-?\d+)(?: oldState (?P<state>\w+))?",
    ),
    Message("STARTUP_MSG: Starting ", _STARTING, _started, continues=True),
    # Each needle spells out its field, to pass by the class path. A paste may lose the spaces.
    *(
        Message(f"STARTUP_MSG:{spaces}{field} = ", _BANNER_FIELD, _banner_field, continues=True)
        for spaces in (" ", "   ")
        for field in ("host", "version")
    ),
    Message(
        "Transitioning to ",
        re.compile("Transitioning to active state"),
        _became_active,
    ),
)
