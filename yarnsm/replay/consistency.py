"""What no single table can see: machines that disagree, and entities that have stopped moving.

Each check takes one application's case, and compares times only where one clock wrote them.
"""

from __future__ import annotations

from collections.abc import Iterator

from yarnsm._text import in_words
from yarnsm.replay.applications import ENDINGS
from yarnsm.replay.cases import Case
from yarnsm.replay.ids import owner_of
from yarnsm.replay.records import History, Transition
from yarnsm.replay.result import Application, Finding, Stuck
from yarnsm.replay.rules import Fault, release_rules
from yarnsm.replay.times import parse_time, seconds_between

GRACE = 15 * 60
"""How long clean-up may take. It is more than the ten minutes after which YARN's timers fire."""

_AT_WORK = frozenset({"RUNNING", "RESERVED", "PAUSED", "UNHEALTHY"})
_TOLD_TO_FINISH = frozenset({"FINISHING_CONTAINERS_WAIT", "APPLICATION_RESOURCES_CLEANINGUP"})
_UNREGISTERED = frozenset({"SUBMITTED", "SCHEDULED", "ALLOCATED_SAVING", "ALLOCATED", "LAUNCHED"})


def mismatch(life: History, case: Case | None, *, shows_more: bool) -> Fault | None:
    """How the newest step of an application contradicts its latest attempt, if it does.

    `shows_more` is whether the log has any attempts or containers, which an extract may not.
    """
    first, step = life.steps[0], life.steps[-1]
    if not life.state or step.source in ("NEW", "KILLING"):
        return None
    lives = case.lives if case else []
    attempts = [x for x in lives if x.uptime is life.uptime and x.steps[-1].machine == "attempt"]
    if not attempts and shows_more and (first.target, step.target) == ("NEW_SAVING", "RUNNING"):
        return Fault("attempt-mismatch", "it is RUNNING, but these logs show no attempt of it")
    if not attempts or not (state := attempts[-1].state):
        return None
    last = attempts[-1].steps[-1]
    if last.source == "NEW" and state != "SUBMITTED":
        return None  # recovery restores an attempt as it was stored, not as it was
    if step.target == "RUNNING" and state in _UNREGISTERED | {"FAILED", "KILLED"}:
        problem = "it is RUNNING with no registered attempt"
    elif step.target == "FINISHED" and state in ("FAILED", "KILLED"):
        problem = "it is FINISHED, though its last attempt did not finish"
    else:
        return None
    return Fault("attempt-mismatch", f"{problem}: {last.id} is {state} (line {last.line})")


def outlasts(stamp: str | None, application: History) -> bool:
    """Whether a time is long after the one at which its daemon knew the application was over."""
    end = _end_of(application)
    return end is not None and (seconds_between(end.stamp, stamp) or 0) > GRACE


def outlived(case: Case, application: Application | None) -> Iterator[Finding]:
    """The attempts and containers that were still alive long after their application."""
    suspects = [life for life in case.lives if _may_outlive(life.steps[-1], case)]
    owners = (life for life in case.lives if life.steps[-1].id == case.id)
    ends = {life.uptime: _end_of(life) for life in owners} if suspects else {}
    for life in suspects:
        last = life.steps[-1]
        if not life.state or not life.uptime:
            continue
        alive = last.stamp if _has_ended(last) else life.uptime.last_heard
        if (late := _lateness(life, alive, ends.get(life.uptime), application)) > GRACE:
            state = last.source if _has_ended(last) else last.target
            where = "its NodeManager" if last.machine == "nm-container" else "the ResourceManager"
            yield Finding(
                kind="outlived",
                id=last.id,
                file=last.file,
                line=last.line,
                message=f"{last.id} was still {state} on {where} at least {in_words(late)} after "
                f"{owner_of(last.id)} ended",
                time=parse_time(last.stamp),
            )


def stuck(case: Case, application: Application | None, after: float) -> list[Stuck]:
    """What had waited too long when its daemon was last heard. An application stands for all."""
    latest = {(life.steps[-1].machine, life.steps[-1].id): life for life in case.lives}
    ended = application is not None and application.state in ENDINGS
    found = []
    for (machine, id), life in latest.items():
        last, seconds = life.steps[-1], stuck_for(life)
        if seconds is None or seconds <= after:
            continue
        if ended and life.uptime and life.uptime.restart and not machine.startswith("nm-"):
            continue  # a later ResourceManager saw it through
        state, file, line = last.target, last.file, last.line
        found.append(
            Stuck(id=id, machine=machine, state=state, seconds=seconds, file=file, line=line)
        )
    return [entry for entry in found if entry.machine == "app"] or found


def stuck_for(life: History) -> float | None:
    """Like `waited`, unless its last state is one to stay in."""
    last = life.steps[-1]
    return None if last.target in _AT_WORK or _has_ended(last) else waited(life)


def waited(life: History) -> float | None:
    """How long an entity had been in its last state when its daemon was last heard."""
    if life.uptime is None or life.state is None:
        return None
    return seconds_between(life.steps[-1].stamp, life.uptime.last_heard)


def _may_outlive(last: Transition, case: Case) -> bool:
    if last.machine == "attempt":
        return last.target not in ENDINGS
    return last.id != case.id and last.target != "RESERVED"


def _lateness(
    life: History, alive: str | None, end: Transition | None, application: Application | None
) -> float:
    if end:
        return seconds_between(end.stamp, alive) or 0
    if _has_ended(life.steps[-1]) or not (application and application.finish_time):
        return 0
    if application.start_time is None:
        return 0
    # Its daemon never heard. Whatever the clocks say, it has lived longer than its application.
    lifetime = application.finish_time - application.start_time
    return (seconds_between(life.steps[0].stamp, alive) or 0) - lifetime.total_seconds()


def _end_of(application: History) -> Transition | None:
    ends = _TOLD_TO_FINISH if application.steps[-1].machine == "nm-app" else ENDINGS
    return next((step for step in application.steps if step.target in ends), None)


def _has_ended(step: Transition) -> bool:
    return step.target in release_rules(step.machine, None).table.final_states
