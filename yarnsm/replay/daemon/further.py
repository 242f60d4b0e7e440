"""The messages that are read only when the caller keeps some histories, as `explain` does."""

from __future__ import annotations

import re
from collections.abc import Callable

from yarnsm.replay.daemon.details import AUDIT, FAILED, OVER_LIMIT, SAVING, as_detail, detail
from yarnsm.replay.daemon.line import Line, Message
from yarnsm.replay.ids import APP, ATTEMPT, CONTAINER, NODE
from yarnsm.replay.records import UNNAMED, Detail, Record

_ANY_ID = f"{APP}|{ATTEMPT}|{CONTAINER}|{NODE}"
_EXIT = r"[Ee]xit ?(?:[Ss]tatus|[Cc]ode)"
_NOT_LAUNCHED = rf"Error launching (?P<id>{ATTEMPT})"
_APP = re.compile(APP)
_ESCAPED = re.compile(r"\\n(?:Container id:|Exit code:|Failing this|For more detailed|\\tat )")


def _as_quoted(found: re.Match[str], line: Line) -> Detail:
    told = as_detail("quoted", found, line)
    if not _ESCAPED.search(text := found["diagnostics"]):
        return told
    # It was copied from JSON, such as the REST API's.
    text = re.split(r'(?<!\\)"', text, maxsplit=1)[0]
    text = text.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')
    return told._replace(fields=(("diagnostics", text),), verbatim=False)


def _of_job(found: re.Match[str], line: Line) -> Record:
    """MapReduce's ids have their application's numbers."""
    return _as_quoted(found, line)._replace(id=f"application_{found['numbers']}")


def _of_nobody(found: re.Match[str], line: Line) -> Record:
    return _as_quoted(found, line)._replace(id=UNNAMED)


def _of_last_application(found: re.Match[str], line: Line) -> Record:
    """A client's report names its application some lines above its diagnostics."""
    ids = _APP.findall(line.text_before() + found.string[: found.start()])
    return _as_quoted(found, line)._replace(id=ids[-1] if ids else UNNAMED)


def _quoted(
    needle: str, pattern: str, build: Callable[[re.Match[str], Line], Record] = _as_quoted
) -> Message:
    """Diagnostics wherever they stand: in a client's output, an AM's log, or a ticket."""
    return Message(needle, re.compile(f"(?P<diagnostics>{pattern}.*)"), build, anywhere=True)


_RESOURCE_MANAGER = (
    detail("saving", "Updating application ", SAVING),
    detail(
        "expired",
        " Timed out after ",
        rf"Expired:(?:<container=)?(?P<id>{_ANY_ID})\b.{{0,40}} Timed out after "
        r"(?P<seconds>\d{1,12}) secs",
    ),
    detail(
        "event",
        " of type ",
        rf"Processing (?:event for )?(?P<id>{_ANY_ID}) of type (?P<event>\w+)",
    ),
    detail(
        "placed",
        "Assigned container ",
        rf"Assigned container (?P<id>{CONTAINER}) of capacity <.*?> on host (?P<node>{NODE})",
    ),
    detail(
        "master",
        "Storing attempt: ",
        rf"Storing attempt: AppId: \S+ AttemptId: (?P<id>{ATTEMPT}) MasterContainer: Container: "
        rf"\[ContainerId: (?P<container>{CONTAINER}),.*? NodeId: (?P<node>{NODE})",
    ),
    detail("launch-failed", "Error launching ", rf"(?P<diagnostics>{_NOT_LAUNCHED}.*)"),
    detail(
        "preempted",
        "Preempting container ",
        rf"Preempting container (?P<id>{CONTAINER}).*",
    ),
    detail(
        "pending",
        "#queue-pending-applications: ",
        rf"Application added - appId: (?P<id>{APP}) .*#queue-pending-applications: "
        r"(?P<count>\d+)(?: #queue-active-applications: (?P<active>\d+))?.*",
    ),
    detail(
        "held",
        "Not activating application ",
        rf"(?P<diagnostics>Not activating application (?P<id>{APP}).*)",
    ),
    detail(
        "held",
        " is not runnable, ",
        rf"(?P<diagnostics>Application attempt (?P<id>{ATTEMPT}) is not runnable, .*)",
    ),
    detail(
        "held",
        " cannot be run",
        rf"(?P<diagnostics>(?:Application attempt )?(?P<id>{ATTEMPT}) cannot be run.*)",
    ),
    detail(
        "refused",
        "Failed to submit application ",
        rf"(?P<diagnostics>Failed to submit application (?P<id>{APP}).*)",
    ),
    detail(
        "refused",
        "RM app submission failed",
        rf"(?P<diagnostics>RM app submission failed .*?(?P<id>{APP}).*)",
    ),
    detail(
        "registered",
        " registered with capability: ",
        r"NodeManager from node \S+ \d+ httpPort: \d+\) registered with capability: "
        rf"<(?P<capability>.*?)>, assigned nodeId (?P<id>{NODE})",
    ),
    detail("am-limit", " exceeds amLimit", "not starting application as amIfStarted exceeds .*"),
    detail("store", "State store operation failed", "State ?store operation failed.*"),
    detail("store", "Error storing ", r"Error storing (?:app|info for).*"),
    detail(
        "store",
        "KeeperErrorCode = ",
        r"KeeperErrorCode = (?:ConnectionLoss|Session ?[Ee]xpired|NoAuth).*",
    )._replace(anywhere=True),
    detail("store", "Retrying operation on ZK", "Retrying operation on ZK.*"),
    detail("fatal", "RMFatalEvent", r"Received (?:a \S+\.)?RMFatalEvent.*"),
    detail("fatal", "Error in dispatcher thread", "Error in dispatcher thread.*"),
    detail("fatal", "Error in handling event type", r"Error in handling event type \w+ to the .*"),
)

_NODE_MANAGER = (
    detail("identity", "Node ID assigned is", rf"Node ID assigned is ?: (?P<id>{NODE})"),
    detail(
        "identity",
        "Registered with ResourceManager as ",
        rf"Registered with ResourceManager as (?P<id>{NODE})",
    ),
    detail(
        "stopped",
        "Stopping container with container Id",
        rf"Stopping container with container Id: (?P<id>{CONTAINER})",
    ),
    detail(
        "stopped",
        "OPERATION=Stop Container Request",
        rf"{AUDIT}Stop Container Request\s.*?CONTAINERID=(?P<id>{CONTAINER})",
    ),
    detail(
        "launch-failed",
        "Exception from container-launch with ",
        r"(?P<diagnostics>Exception from container-launch with container ID: "
        rf"(?P<id>{CONTAINER}).*)",
    ),
    detail(
        "launch-failed", "Failed to launch container", "(?P<diagnostics>Failed to launch con.*)"
    ),
    detail(
        "not-localised",
        "Localizer failed",
        rf"(?P<diagnostics>Localizer failed(?: for (?P<id>{CONTAINER}))?.*)",
    ),
    detail(
        "not-localised",
        "} failed",
        rf"(?P<diagnostics>\{{ .*? \}} failed(?: for (?P<id>{CONTAINER}))? ?:.*)",
    ),
    detail("not-localised", "DEBUG: FAILED {", r"DEBUG: (?P<diagnostics>FAILED \{.*)"),
    detail("not-localised", "Failed to download r", "(?P<diagnostics>Failed to download r.*)"),
    detail(
        "over-limit",
        " killed by elastic cgroups",
        rf"(?P<diagnostics>container (?P<id>{CONTAINER}) killed by elastic cgroups.*)",
    ),
    detail(
        "over-limit",
        " will be killed ",
        rf"(?P<diagnostics>Container (?P<id>{CONTAINER}) will be killed .*)",
    ),
    detail("disk", "Most of the disks failed", "(?P<diagnostics>Most of the disks failed.*)"),
    detail("disk", "Directory /", r"(?P<diagnostics>Directory \S+ error.*)"),
    detail("disk", "Unable to create directory ", "(?P<diagnostics>Unable to create directory .*)"),
    detail("resync", "Node is out of sync", "Node is out of sync with ResourceManager.*"),
    detail("pause", "Detected pause in JVM", r"Detected pause in JVM.*? (?P<ms>\d{1,12})ms"),
    detail("signal", "RECEIVED SIGNAL ", r"RECEIVED SIGNAL \d+: (?P<signal>\w+)"),
    detail("fatal", "Halting due to Out Of Memory", "Halting due to Out Of Memory.*"),
    detail("fatal", "Shutting down now", r"Thread Thread\[.*threw an Error\. +Shutting down now"),
)

_QUOTED = (
    _quoted(" failed ", FAILED),
    _quoted(" was killed by user", rf"Application (?P<id>{APP}) was killed by user"),
    _quoted(" by user", rf"(?:Reject a|A)pplication (?P<id>{APP}) submi\w+ by user"),
    _quoted("Failed to submit ", rf"Failed to submit (?P<id>{APP}) to YARN"),
    _quoted("AM Container for ", rf"AM Container for (?P<id>{ATTEMPT}) exited"),
    _quoted(" timed out", rf"ApplicationMaster for attempt (?P<id>{ATTEMPT}) timed out"),
    _quoted("Error launching ", _NOT_LAUNCHED),
    _quoted("Container [pid=", OVER_LIMIT),
    _quoted("Container id: ", rf"Container id: (?P<id>{CONTAINER})"),
    _quoted("xit status", rf"(?P<id>{CONTAINER})\b.{{0,200}}?{_EXIT}\W"),
    _quoted("xitStatus", rf"(?P<id>{CONTAINER})\b.{{0,200}}?{_EXIT}\W"),
    Message(
        "iagnostics",
        re.compile(
            r"(?:^[\W\d]*|Application )[Dd]iagnostics(?: message)? ?: *(?!N/A)(?P<diagnostics>\S.*)"
        ),
        _of_last_application,
        anywhere=True,
    ),
    _quoted("Container launch failed for ", rf"Container launch failed for (?P<id>{CONTAINER})"),
    _quoted(" FAILED due to: ", r"Job job_(?P<numbers>\d+_\d+) failed with state FAILED", _of_job),
    _quoted("Status : FAILED", r"Task Id : attempt_(?P<numbers>\d+_\d+)_\w+, Status : F", _of_job),
    *(
        _quoted(words, words, _of_nobody)
        for words in (
            "Container exited with a non-zero",
            "Container killed by YARN",
            "Container released on a ",
            "Application is added to the scheduler",
            "Application is Activated, waiting",
        )
    ),
)

FURTHER = (*_RESOURCE_MANAGER, *_NODE_MANAGER, *_QUOTED)
