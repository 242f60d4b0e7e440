"""Messages that say more about an entity than its state.

Every replay reads these, to name a cause for each failure. Each line that they match costs
time, so a message that only adds colour belongs in `further`.
"""

from __future__ import annotations

import re
from functools import partial
from sys import intern

from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.diagnostics import condense
from yarnsm.replay.ids import APP, ATTEMPT, CONTAINER, NODE
from yarnsm.replay.records import NOTICE, Detail, Record

AUDIT = r"USER=(?P<user>\S+)\s[^=]{0,100}?(?:IP=(?P<address>\S+)\s[^=]{0,100}?)?OPERATION="
_LONGEST_TEXT = 300

_SUMMARY = re.compile(rf"appId=({APP})(?=,name=)")
# Nothing follows the value, so it never backtracks. Before Python 3.11.5 a possessive group errs.
_SUMMARY_FIELD = re.compile(r"(?:^|,)(\w+)=((?:[^,\\]+|\\.|,(?!\w+=))*)")
_BRIEF_FIELDS = frozenset({"name", "user", "queue", "state", "finalStatus", "diagnostics"})
_ESCAPE = re.compile(r"\\(.)")
_APP = re.compile(f"({APP})")
_AUDITED_APP = re.compile(rf"\sAPPID=({APP})")
FAILED = rf"(?:Unmanaged a|A)pplication (?P<id>{APP}) failed (?:\d+ times|due)"
_FAILURE = re.compile(FAILED)
_SUBJECT = re.compile(r"_(\d{13}_\d{4,})(_\d\d+_\d{6,})?")
"""An application's numbers, in any id, and a container's."""
_CLOSING = ". Failing the application."


def _summary(found: re.Match[str], line: Line) -> Record:
    fields = []
    for name, value in _SUMMARY_FIELD.findall(found.string[found.start() :]):
        if line.thorough or name in _BRIEF_FIELDS:
            text = _ESCAPE.sub(_unescaped, value) if "\\" in value else value
            whole = line.thorough or name != "diagnostics"
            fields.append((intern(name), text if whole else condense(text)))
    return Detail(line.number, line.file, line.stamp, "summary", intern(found[1]), tuple(fields))


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] == "n" else escape[1]


def as_detail(kind: str, found: re.Match[str], line: Line) -> Detail:
    fields = {name: value for name, value in found.groupdict().items() if value is not None}
    if "diagnostics" in fields:
        fields["diagnostics"] = _whole(fields["diagnostics"], line)
    id, said = intern(fields.pop("id", NOTICE)), found[0][:_LONGEST_TEXT]
    place = line.number, line.file, line.stamp
    return Detail(*place, kind, id, tuple(fields.items()), said, line.verbatim)


def _whole(first_line: str, line: Line) -> str:
    unclosed = _FAILURE.match(first_line) and _CLOSING not in first_line
    text = first_line + line.rest_of_record(_CLOSING.encode() if unclosed else None)
    if not line.headed:
        text = _until_another(text)
    return text if line.thorough else condense(text)


def _until_another(text: str) -> str:
    """In a paste with no headers, diagnostics end where a line turns to something else."""
    first_line = text.partition("\n")[0]
    if subject := _SUBJECT.search(first_line):
        for other in _SUBJECT.finditer(text, len(first_line)):
            if other[1] != subject[1] or (subject[2] and other[2] not in (None, subject[2])):
                return text[: text.rfind("\n", 0, other.start())]
    return text


def _audited(found: re.Match[str], line: Line) -> Record | None:
    """The only record of why an application was rejected. It ends with the id."""
    audit = as_detail("audited", found, line)
    named = _AUDITED_APP.search(dict(audit.fields)["diagnostics"]) or _APP.search(found[0])
    return audit._replace(id=named[1]) if named else None


def _last_heard(found: re.Match[str], line: Line) -> Record | None:
    stamp = line.stamp_before()
    return Detail(line.number, line.file, stamp, "last-heard", NOTICE, ()) if stamp else None


def detail(kind: str, needle: str, pattern: str) -> Message:
    """The pattern's named groups become the fields; `diagnostics` runs to the record's end."""
    return Message(needle, re.compile(pattern), partial(as_detail, kind))


OVER_LIMIT = rf"Container \[pid=\w+, ?containerID=(?P<id>{CONTAINER})\] is (?:runn|logg)ing "
SAVING = (
    rf"Updating application (?:attempt )?(?P<id>{APP}|{ATTEMPT}) with final state: "
    r"(?P<state>\w+)(?:, and exit status: (?P<exitStatus>-?\d{1,10}))?"
)

BRIEF = (
    Message("appId=application_", _SUMMARY, _summary),
    Message(" STARTUP_MSG:", re.compile(r"STARTUP_MSG: *$"), _last_heard),
    detail("standby", "Transitioning to ", "Transitioning to standby state"),
    detail(
        "submitted",
        "OPERATION=Submit Application Request",
        rf"{AUDIT}Submit Application Request\s.*?RESULT=SUCCESS\s+"
        rf"APPID=(?P<id>{APP})(?:.*?QUEUENAME=(?P<queue>\S+))?",
    ),
    detail(
        "killed",
        "OPERATION=Kill Application Request",
        rf"{AUDIT}Kill Application Request\s.*?RESULT=SUCCESS\s+APPID=(?P<id>{APP})",
    ),
    detail(
        "accepted",
        " from user: ",
        rf"Accepted application (?P<id>{APP}) from user: (?P<user>[^,]+)"
        r"(?:, in queue: (?P<queue>[^,\s]+))?(?P<fair>, currently num)?",
    ),
    detail(
        "activated",
        " from user: ",
        rf"Application (?P<id>{APP}) from user: \S+ activated in queue: \S+",
    ),
    detail(
        "lifetime",
        " is registered for timeout monitor, type=",
        rf"Application (?P<id>{APP}) is registered for timeout monitor, type=LIFETIME "
        r"(?:value|remaining timeout)=(?P<seconds>\d{1,12}) seconds",
    ),
    detail("saving", " with final state: FAILED, and exit status: ", SAVING),
    Message(
        "OPERATION=Application Finished - Failed",
        re.compile(rf"{AUDIT}Application Finished - Failed\s.*?PERMISSIONS=(?P<diagnostics>.*)"),
        _audited,
    ),
    detail("failed", " failed ", rf"(?P<diagnostics>{FAILED}.*)"),
    detail(
        "preempted",
        " container preempted, current appAttemptId=",
        rf"(?:Non-)?AM container preempted, current \S+ containerId=(?P<id>{CONTAINER})",
    ),
    detail(
        "unhealthy",
        " reported UNHEALTHY with details",
        rf"Node (?P<id>{NODE}) reported UNHEALTHY with details: ?(?P<diagnostics>.*)",
    ),
    detail("over-limit", ",containerID=container_", rf"(?P<diagnostics>{OVER_LIMIT}.*)"),
    detail(
        "exited",
        "Exit code from container ",
        rf"Exit code from container (?P<id>{CONTAINER}) is : (?P<exitStatus>-?\d{{1,10}})",
    ),
)
