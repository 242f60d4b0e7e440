"""Steps, written to `logging` in Hadoop's own line formats."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from yarnsm._version import __version__
from yarnsm.engine import Engine
from yarnsm.engine.observers import Observer
from yarnsm.hosting.quick_log import QuickLog
from yarnsm.lifecycles import CHARTS
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.lifecycles.context import View
from yarnsm.machine import Entity, Event, State, Step
from yarnsm.records.resources import MEMORY, VCORES

HADOOP_VERSION = "3.5.0"
"""The release whose tables the charts equal."""

_INFO = logging.INFO
_STATE_CHANGE = "{0} State change from {1} to {2} on event = {3}"
_MACHINES = {
    "app": ("RMAppImpl", _STATE_CHANGE, "App: {0} can't handle this event at current state"),
    "attempt": (
        "RMAppAttemptImpl",
        _STATE_CHANGE,
        "App attempt: {0} can't handle this event at current state",
    ),
    "container": (
        "RMContainerImpl",
        "{0} Container Transitioned from {1} to {2}",
        "Invalid event {3} on container {0}",
    ),
    "node": (
        "RMNodeImpl",
        "{0} Node Transitioned from {1} to {2}",
        "Invalid event {3} on Node  {0} oldState {1}",
    ),
    "nm-container": (
        "ContainerImpl",
        "Container {0} transitioned from {1} to {2}",
        "Can't handle this event at current state: Current: [{1}], eventType: [{3}], "
        "container: [{0}]",
    ),
    "nm-app": (
        "ApplicationImpl",
        "Application {0} transitioned from {1} to {2}",
        "Can't handle this event at current state",
    ),
}
_EXCEPTION = "org.apache.hadoop.yarn.state.InvalidStateTransitionException"
_LOOKS_LIKE_A_RECORD = re.compile(
    r"from \w+ to |nvalid event|handle this event|STARTUP_MSG|of type"
)

log = logging.getLogger("yarnsm")
_loggers = {machine: log.getChild(name) for machine, (name, _, _) in _MACHINES.items()}
# Invalid events are routine in YARN. Other warnings reach stderr even if logging is not set up.
for _logger in _loggers.values():
    _logger.addHandler(logging.NullHandler(logging.WARNING))


def log_start(daemon: str) -> None:
    log.getChild(daemon).info(
        "STARTUP_MSG: \nSTARTUP_MSG: Starting %s\nSTARTUP_MSG:   version = %s\n"
        "STARTUP_MSG:   build = yarnsm %s",
        *(daemon, HADOOP_VERSION, __version__),
    )


def log_steps(engine: Engine) -> Callable[[], None]:
    """Log each change of state and each invalid event. Return what flushes the lines."""
    lines = QuickLog()

    def observer_of(event: type[Event[Any]], source: State, target: State) -> Observer:
        machine = event.machine
        logger, name_of = _loggers[machine], _node_name if machine == "node" else str
        line = _MACHINES[machine][1].format("\0", source, target, event.name)
        before, _, after = line.partition("\0")

        def log_change(entity: Entity, step: Step) -> None:
            if logger.isEnabledFor(_INFO):
                lines.info(logger, f"{before}{name_of(entity.id)}{after}")

        def log_invalid(entity: Entity, step: Step) -> None:
            _log_invalid(machine, name_of(entity.id), source, event.name)

        return log_invalid if target is source else log_change

    engine.on_arc(observer_of)
    return lines.flush


def _node_name(id: object) -> str:
    return quote(str(id), safe=":[]")  # hosts name themselves


def _log_invalid(machine: str, name: str, state: str, event: str) -> None:
    logger = _loggers[machine]
    refusal = _MACHINES[machine][2]
    trace = f"\n{_EXCEPTION}: Invalid event: {event} at {state}"
    if refusal.startswith("Invalid"):  # these two machines write two records
        logger.error("Can't handle this event at current state%s", trace)
        trace = ""
    logger.error("%s%s", refusal.format(name, state, state, event), trace)


def log_summaries(engine: Engine) -> None:
    """Log each application's summary when it ends, or is recovered as having ended."""

    def app_ended(app: App, step: Step) -> None:
        if not (step.event.name == "RECOVER" and app.attempts):
            _log_summary(app, step.target, engine)

    def attempt_ended(attempt: Attempt, step: Step) -> None:
        # A recovered application has its final status only once its last attempt is back.
        app = attempt.app
        if step.event.name == "RECOVER" and app.ended and attempt is app.current_attempt:
            _log_summary(app, app.state, engine)

    for machine, observer in ("app", app_ended), ("attempt", attempt_ended):
        for state in CHARTS[machine].end_states:
            engine.on_enter(state, observer)


def _log_summary(app: App, state: str, view: View) -> None:
    logger = log.getChild("RMAppManager$ApplicationSummary")
    if not logger.isEnabledFor(logging.INFO):
        return
    attempt, spent = app.current_attempt, app.resource_seconds(view.now)
    fields = {
        "appId": app.id,
        "name": app.name,
        "user": app.user,
        "queue": app.queue,
        "state": state,
        "trackingUrl": attempt.tracking_url if attempt else "N/A",
        "appMasterHost": attempt.host if attempt else "N/A",
        "submitTime": app.submit_time,
        "startTime": app.start_time,
        "launchTime": app.launch_time,
        "finishTime": app.finish_time,
        "finalStatus": app.final_status,
        "memorySeconds": spent.get(MEMORY, 0),
        "vcoreSeconds": spent.get(VCORES, 0),
        "applicationType": app.application_type,
        "diagnostics": app.diagnostics,
    }
    logger.info("%s", ",".join(f"{key}={escape(str(value))}" for key, value in fields.items()))


def escape(text: str) -> str:
    """Escape text to one line, in a form that no reader takes for a record or a field."""
    text = re.sub(r"[\\,=]", r"\\\g<0>", text)
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return (
        text.replace(" ", "%20").replace("_MSG", "%5FMSG")
        if _LOOKS_LIKE_A_RECORD.search(text)
        else text
    )
