"""Made-up daemon log lines, and ways to look at a result."""

from itertools import pairwise

FOLDERS = [
    "2.2.0-mahout",
    "2.2.0-lost-node",
    "2.6.4-am-timeout",
    "2.7.3-emr",
    "2.7.7-nul-bytes",
    "2.8.5-bad-disks",
    "2.10.0-memory-kills",
    "3.3.1-hive",
]
"""Those of shared/logs that YARN's daemons wrote."""

APP = "application_1700000000000_0001"
ATTEMPT = "appattempt_1700000000000_0001_000001"
CONTAINER = "container_e17_1700000000000_0001_01_000002"
NODE = "worker-1.example.com:8041"

_WORDS = {
    "app": ("RMAppImpl", f"{APP} State change"),
    "attempt": ("RMAppAttemptImpl", f"{ATTEMPT} State change"),
    "container": ("RMContainerImpl", f"{CONTAINER} Container Transitioned"),
    "node": ("RMNodeImpl", f"{NODE} Node Transitioned"),
    "nm-container": ("ContainerImpl", f"Container {CONTAINER} transitioned"),
    "nm-app": ("ApplicationImpl", f"Application {APP} transitioned"),
}


def record(logger, message, level="INFO"):
    return f"@ {level} org.apache.hadoop.yarn.{logger}: {message}"


def said(message):
    return [record("Somewhere", message)]


def moves(machine, states, event=None, level="INFO"):
    logger, words = _WORDS[machine]
    tail = f" on event = {event}" if event else ""
    pairs = pairwise(states.split())
    return [record(logger, f"{words} from {a} to {b}{tail}", level) for a, b in pairs]


def banner(version="3.3.6", daemon="ResourceManager", host="master"):
    return [
        record(daemon, "STARTUP_MSG: "),
        "/****",
        f"STARTUP_MSG: Starting {daemon}",
        f"STARTUP_MSG:   host = {host}/10.0.0.1",
        f"STARTUP_MSG:   version = {version}",
    ]


def becomes_active():
    return [record("ResourceManager", "Transitioning to active state")]


def running_app():
    return moves("app", "NEW NEW_SAVING SUBMITTED ACCEPTED RUNNING")


def summary(state, final_status, name="job"):
    fields = f"appId={APP},name={name},user=ann,state={state},finalStatus={final_status}"
    return [record("RMAppManager$ApplicationSummary", fields)]


def log(*parts, hour=10):
    """The lines together, a millisecond apart."""
    lines = [line for part in parts for line in part]
    return [
        line.replace("@", f"2024-03-01 {hour:02}:00:00,{n:03}", 1) for n, line in enumerate(lines)
    ]


def found(result):
    return [(finding.line, finding.kind) for finding in result.findings]


def states(result):
    return [application.state for application in result.applications]


def essence(result):
    """All that should survive a change in how a log was saved."""
    findings = sorted((finding.kind, finding.id or "") for finding in result.findings)
    applications = {
        (a.id, a.state, a.final_status, a.cause and a.cause.kind) for a in result.applications
    }
    return result.transitions, applications, findings
