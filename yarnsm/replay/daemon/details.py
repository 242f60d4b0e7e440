"""Messages that say more about an entity than its state. They are read only on request."""

from __future__ import annotations

import re
from functools import partial

from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.daemon.messages import APP, ATTEMPT, CONTAINER, NODE, WHOLE_SUMMARY
from yarnsm.replay.records import Detail, Record

_ANY_ID = f"{APP}|{ATTEMPT}|{CONTAINER}|{NODE}"


def _build(kind: str, found: re.Match[str], line: Line) -> Record:
    fields = {name: value for name, value in found.groupdict().items() if value is not None}
    if "diagnostics" in fields:
        fields["diagnostics"] += line.rest_of_record()
    return Detail(line.number, line.file, line.stamp, kind, fields.pop("id"), tuple(fields.items()))


def _detail(kind: str, needle: str, pattern: str) -> Message:
    """The pattern's named groups become the fields; `diagnostics` runs to the record's end."""
    return Message(needle.encode(), re.compile(pattern), partial(_build, kind))


DETAILS = (
    WHOLE_SUMMARY,
    _detail(
        "event",
        " of type ",
        rf"Processing (?:event for )?(?P<id>{_ANY_ID}) of type (?P<event>\w+)",
    ),
    _detail(
        "submitted",
        "OPERATION=Submit Application Request",
        r"USER=(?P<user>\S+)\s.*?OPERATION=Submit Application Request\s.*?RESULT=SUCCESS\s+"
        rf"APPID=(?P<id>{APP})(?:.*?QUEUENAME=(?P<queue>\S+))?",
    ),
    _detail(
        "accepted",
        "Accepted application ",
        rf"Accepted application (?P<id>{APP}) from user: (?P<user>[^,]+)"
        r"(?:, in queue: (?P<queue>[^,\s]+))?",
    ),
    _detail(
        "saving",
        "Updating application ",
        rf"Updating application (?:attempt )?(?P<id>{APP}|{ATTEMPT}) with final state: "
        r"(?P<state>\w+)(?:, and exit status: (?P<exitStatus>-?\d+))?",
    ),
    _detail(
        "failed",
        " due to ",
        rf"(?P<diagnostics>(?:Unmanaged a|A)pplication (?P<id>{APP}) failed (?:\d+ times|due).*)",
    ),
    _detail(
        "exited",
        "Exit code from container ",
        rf"Exit code from container (?P<id>{CONTAINER}) is : (?P<exitStatus>-?\d+)",
    ),
)
