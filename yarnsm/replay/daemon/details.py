"""Messages that say more about an entity than its state.

`BRIEF` is what every replay reads, to name a cause for each failure. `THOROUGH` is read when the
caller keeps some histories, as `explain` does. A message that names no entity is a notice.
"""

from __future__ import annotations

import re
from functools import partial

from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.diagnostics import condense
from yarnsm.replay.ids import APP, ATTEMPT, CONTAINER, NODE
from yarnsm.replay.records import NOTICE, Detail, Record

_ANY_ID = f"{APP}|{ATTEMPT}|{CONTAINER}|{NODE}"
_AUDIT = r"USER=(?P<user>\S+)\s(?:.*?IP=(?P<address>\S+)\s)?.*?OPERATION="
_EXIT = r"[Ee]xit ?(?:[Ss]tatus|[Cc]ode)"
_LONGEST_TEXT = 300

_SUMMARY = re.compile(rf"appId=({APP})(?=,name=)")
_SUMMARY_FIELD = re.compile(r"(?:^|,)(\w+)=((?:[^,\\]++|\\.|,(?!\w+=))*+)")
_BRIEF_FIELDS = frozenset({"name", "user", "queue", "state", "finalStatus", "diagnostics"})
_ESCAPE = re.compile(r"\\(.)")
_APP = re.compile(f"({APP})")
_AUDITED_APP = re.compile(rf"\sAPPID=({APP})")
_FAILED = rf"(?:Unmanaged a|A)pplication (?P<id>{APP}) failed (?:\d+ times|due)"
_FAILURE = re.compile(_FAILED)
_CLOSING = ". Failing the application."


def _summary(found: re.Match[str], line: Line) -> Record:
    fields = []
    for name, value in _SUMMARY_FIELD.findall(found.string[found.start() :]):
        if line.thorough or name in _BRIEF_FIELDS:
            text = _ESCAPE.sub(r"\1", _line_breaks(value)) if "\\" in value else value
            fields.append((name, text if line.thorough else condense(text)))
    return Detail(line.number, line.file, line.stamp, "summary", found[1], tuple(fields))


def _line_breaks(value: str) -> str:
    return "\\\\".join(part.replace("\\n", "\n") for part in value.split("\\\\"))


def _build(kind: str, found: re.Match[str], line: Line) -> Detail:
    fields = {name: value for name, value in found.groupdict().items() if value is not None}
    if "diagnostics" in fields:
        fields["diagnostics"] = _whole(fields["diagnostics"], line)
    id, said = fields.pop("id", NOTICE), found[0][:_LONGEST_TEXT]
    place = line.number, line.file, line.stamp
    return Detail(*place, kind, id, tuple(fields.items()), said, line.verbatim)


def _whole(first_line: str, line: Line) -> str:
    unclosed = _FAILURE.match(first_line) and _CLOSING not in first_line
    text = first_line + line.rest_of_record(_CLOSING.encode() if unclosed else None)
    return text if line.thorough else condense(text)


def _audited(found: re.Match[str], line: Line) -> Record | None:
    """The only record of why an application was rejected. It ends with the id."""
    detail = _build("audited", found, line)
    named = _AUDITED_APP.search(dict(detail.fields)["diagnostics"]) or _APP.search(found[0])
    return detail._replace(id=named[1]) if named else None


def _of_last_application(found: re.Match[str], line: Line) -> Record | None:
    """A client's report names its application some lines above its diagnostics."""
    ids = _APP.findall(line.text_before() + found.string[: found.start()])
    return _build("quoted", found, line)._replace(id=ids[-1]) if ids else None


def _last_heard(found: re.Match[str], line: Line) -> Record | None:
    stamp = line.stamp_before()
    return Detail(line.number, line.file, stamp, "last-heard", NOTICE, ()) if stamp else None


def _detail(kind: str, needle: str, pattern: str) -> Message:
    """The pattern's named groups become the fields; `diagnostics` runs to the record's end."""
    return Message(needle.encode(), re.compile(pattern), partial(_build, kind))


def _quoted(needle: str, pattern: str) -> Message:
    """Diagnostics wherever they stand: in a client's output, an AM's log, or a ticket."""
    return _detail("quoted", needle, f"(?P<diagnostics>{pattern}.*)")._replace(anywhere=True)


_OVER_LIMIT = rf"Container \[pid=\w+, ?containerID=(?P<id>{CONTAINER})\] is (?:runn|logg)ing "
_NOT_LAUNCHED = rf"Error launching (?P<id>{ATTEMPT})"

BRIEF = (
    Message(b"appId=application_", _SUMMARY, _summary),
    Message(b"STARTUP_MSG: ", re.compile(r"STARTUP_MSG: *$"), _last_heard),
    _detail("standby", "Transitioning to ", "Transitioning to standby state"),
    _detail(
        "submitted",
        " Application Request",
        rf"{_AUDIT}Submit Application Request\s.*?RESULT=SUCCESS\s+"
        rf"APPID=(?P<id>{APP})(?:.*?QUEUENAME=(?P<queue>\S+))?",
    ),
    _detail(
        "killed",
        " Application Request",
        rf"{_AUDIT}Kill Application Request\s.*?RESULT=SUCCESS\s+APPID=(?P<id>{APP})",
    ),
    _detail(
        "accepted",
        " in queue: ",
        rf"Accepted application (?P<id>{APP}) from user: (?P<user>[^,]+)"
        r"(?:, in queue: (?P<queue>[^,\s]+))?(?P<fair>, currently num)?",
    ),
    _detail(
        "activated",
        " in queue: ",
        rf"Application (?P<id>{APP}) from user: \S+ activated in queue: \S+",
    ),
    _detail(
        "lifetime",
        " is registered for timeout monitor, type=",
        rf"Application (?P<id>{APP}) is registered for timeout monitor, type=LIFETIME "
        r"(?:value|remaining timeout)=(?P<seconds>\d{1,12}) seconds",
    ),
    _detail(
        "saving",
        "Updating application ",
        rf"Updating application (?:attempt )?(?P<id>{APP}|{ATTEMPT}) with final state: "
        r"(?P<state>\w+)(?:, and exit status: (?P<exitStatus>-?\d{1,10}))?",
    ),
    Message(
        b"OPERATION=Application Finished - Failed",
        re.compile(rf"{_AUDIT}Application Finished - Failed\s.*?PERMISSIONS=(?P<diagnostics>.*)"),
        _audited,
    ),
    _detail("failed", " due to ", rf"(?P<diagnostics>{_FAILED}.*)"),
    _detail(
        "expired",
        " Timed out after ",
        rf"Expired:(?:<container=)?(?P<id>{_ANY_ID})\b.{{0,40}} Timed out after "
        r"(?P<seconds>\d{1,12}) secs",
    ),
    _detail(
        "preempted",
        " container preempted, current appAttemptId=",
        rf"(?:Non-)?AM container preempted, current \S+ containerId=(?P<id>{CONTAINER})",
    ),
    _detail(
        "unhealthy",
        " reported UNHEALTHY with details",
        rf"Node (?P<id>{NODE}) reported UNHEALTHY with details: ?(?P<diagnostics>.*)",
    ),
    _detail("over-limit", ",containerID=container_", rf"(?P<diagnostics>{_OVER_LIMIT}.*)"),
    _detail(
        "exited",
        "Exit code from container ",
        rf"Exit code from container (?P<id>{CONTAINER}) is : (?P<exitStatus>-?\d{{1,10}})",
    ),
)

_RESOURCE_MANAGER = (
    _detail(
        "event",
        " of type ",
        rf"Processing (?:event for )?(?P<id>{_ANY_ID}) of type (?P<event>\w+)",
    ),
    _detail(
        "placed",
        "Assigned container ",
        rf"Assigned container (?P<id>{CONTAINER}) of capacity <.*?> on host (?P<node>{NODE})",
    ),
    _detail(
        "master",
        "Storing attempt: ",
        rf"Storing attempt: AppId: \S+ AttemptId: (?P<id>{ATTEMPT}) MasterContainer: Container: "
        rf"\[ContainerId: (?P<container>{CONTAINER}),.*? NodeId: (?P<node>{NODE})",
    ),
    _detail("launch-failed", "Error launching ", rf"(?P<diagnostics>{_NOT_LAUNCHED}.*)"),
    _detail(
        "preempted",
        "Preempting container ",
        rf"Preempting container (?P<id>{CONTAINER}).*",
    ),
    _detail(
        "pending",
        "#queue-pending-applications: ",
        rf"Application added - appId: (?P<id>{APP}) .*#queue-pending-applications: [1-9].*",
    ),
    _detail(
        "held",
        "Not activating application ",
        rf"(?P<diagnostics>Not activating application (?P<id>{APP}).*)",
    ),
    _detail(
        "held",
        " is not runnable, ",
        rf"(?P<diagnostics>Application attempt (?P<id>{ATTEMPT}) is not runnable, .*)",
    ),
    _detail(
        "held",
        " cannot be run",
        rf"(?P<diagnostics>(?:Application attempt )?(?P<id>{ATTEMPT}) cannot be run.*)",
    ),
    _detail(
        "refused",
        "Failed to submit application ",
        rf"(?P<diagnostics>Failed to submit application (?P<id>{APP}).*)",
    ),
    _detail(
        "refused",
        "RM app submission failed",
        rf"(?P<diagnostics>RM app submission failed .*?(?P<id>{APP}).*)",
    ),
    _detail(
        "registered",
        " registered with capability: ",
        r"NodeManager from node \S+ httpPort: \d+\) registered with capability: "
        rf"<(?P<capability>.*?)>, assigned nodeId (?P<id>{NODE})",
    ),
    _detail("am-limit", " exceeds amLimit", "not starting application as amIfStarted exceeds .*"),
    _detail("store", "State store operation failed", "State ?store operation failed.*"),
    _detail("store", "Error storing ", r"Error storing (?:app|info for).*"),
    _detail(
        "store",
        "KeeperErrorCode = ",
        r"KeeperErrorCode = (?:ConnectionLoss|Session ?[Ee]xpired|NoAuth).*",
    )._replace(anywhere=True),
    _detail("store", "Retrying operation on ZK", "Retrying operation on ZK.*"),
    _detail("fatal", "RMFatalEvent", r"Received (?:a \S+\.)?RMFatalEvent.*"),
    _detail("fatal", "Error in dispatcher thread", "Error in dispatcher thread.*"),
    _detail("fatal", "Error in handling event type", r"Error in handling event type \w+ to the .*"),
)

_NODE_MANAGER = (
    _detail("identity", "Node ID assigned is", rf"Node ID assigned is ?: (?P<id>{NODE})"),
    _detail(
        "identity",
        "Registered with ResourceManager as ",
        rf"Registered with ResourceManager as (?P<id>{NODE})",
    ),
    _detail(
        "stopped",
        "Stopping container with container Id",
        rf"Stopping container with container Id: (?P<id>{CONTAINER})",
    ),
    _detail(
        "stopped",
        "OPERATION=Stop Container Request",
        rf"{_AUDIT}Stop Container Request\s.*?CONTAINERID=(?P<id>{CONTAINER})",
    ),
    _detail(
        "launch-failed",
        "Exception from container-launch with ",
        r"(?P<diagnostics>Exception from container-launch with container ID: "
        rf"(?P<id>{CONTAINER}).*)",
    ),
    _detail(
        "launch-failed", "Failed to launch container", "(?P<diagnostics>Failed to launch con.*)"
    ),
    _detail(
        "not-localised",
        "Localizer failed",
        rf"(?P<diagnostics>Localizer failed(?: for (?P<id>{CONTAINER}))?.*)",
    ),
    _detail(
        "not-localised",
        "} failed",
        rf"(?P<diagnostics>\{{ .*? \}} failed(?: for (?P<id>{CONTAINER}))? ?:.*)",
    ),
    _detail("not-localised", "DEBUG: FAILED {", r"DEBUG: (?P<diagnostics>FAILED \{.*)"),
    _detail("not-localised", "Failed to download r", "(?P<diagnostics>Failed to download r.*)"),
    _detail(
        "over-limit",
        " killed by elastic cgroups",
        rf"(?P<diagnostics>container (?P<id>{CONTAINER}) killed by elastic cgroups.*)",
    ),
    _detail(
        "over-limit",
        " will be killed ",
        rf"(?P<diagnostics>Container (?P<id>{CONTAINER}) will be killed .*)",
    ),
    _detail("disk", "Most of the disks failed", "(?P<diagnostics>Most of the disks failed.*)"),
    _detail("disk", "Directory /", r"(?P<diagnostics>Directory \S+ error.*)"),
    _detail(
        "disk", "Unable to create directory ", "(?P<diagnostics>Unable to create directory .*)"
    ),
    _detail("resync", "Node is out of sync", "Node is out of sync with ResourceManager.*"),
    _detail("pause", "Detected pause in JVM", r"Detected pause in JVM.*? (?P<ms>\d{1,12})ms"),
    _detail("signal", "RECEIVED SIGNAL ", r"RECEIVED SIGNAL \d+: (?P<signal>\w+)"),
    _detail("fatal", "Halting due to Out Of Memory", "Halting due to Out Of Memory.*"),
    _detail("fatal", "Shutting down now", r"Thread Thread\[.*threw an Error\. +Shutting down now"),
)

_QUOTED = (
    _quoted(" due to ", _FAILED),
    _quoted(" was killed by user", rf"Application (?P<id>{APP}) was killed by user"),
    _quoted(" by user", rf"(?:Reject a|A)pplication (?P<id>{APP}) submi\w+ by user"),
    _quoted("Failed to submit ", rf"Failed to submit (?P<id>{APP}) to YARN"),
    _quoted("AM Container for ", rf"AM Container for (?P<id>{ATTEMPT}) exited"),
    _quoted(" timed out", rf"ApplicationMaster for attempt (?P<id>{ATTEMPT}) timed out"),
    _quoted("Error launching ", _NOT_LAUNCHED),
    _quoted("Container [pid=", _OVER_LIMIT),
    _quoted("Container id: ", rf"Container id: (?P<id>{CONTAINER})"),
    _quoted("xit status", rf"(?P<id>{CONTAINER})\b.{{0,200}}?{_EXIT}\W"),
    _quoted("xitStatus", rf"(?P<id>{CONTAINER})\b.{{0,200}}?{_EXIT}\W"),
    Message(
        b"iagnostics",
        re.compile(
            r"(?:^[\W\d]*|Application )[Dd]iagnostics(?: message)? ?: *(?!N/A)(?P<diagnostics>\S.*)"
        ),
        _of_last_application,
        anywhere=True,
    ),
)

THOROUGH = (*BRIEF, *_RESOURCE_MANAGER, *_NODE_MANAGER, *_QUOTED)
