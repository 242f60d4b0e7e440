"""What no single table can see: machines that disagree, and entities that have stopped moving.

Times are compared only where one clock wrote them.
"""

from __future__ import annotations

from collections.abc import Iterator

from yarnsm._text import in_words
from yarnsm.replay._check.findings import finding
from yarnsm.replay._check.lives import Life
from yarnsm.replay._history.history import History
from yarnsm.replay._records import Transition
from yarnsm.replay._rules import app_final_states
from yarnsm.replay._times import seconds_between
from yarnsm.replay.result import Application, Finding, Stuck

GRACE = 15 * 60
"""How long clean-up may take. It is more than the ten minutes after which YARN's timers fire."""

_AT_WORK = frozenset({"RUNNING", "RESERVED", "PAUSED", "UNHEALTHY"})
_TOLD_TO_FINISH = frozenset({"FINISHING_CONTAINERS_WAIT", "APPLICATION_RESOURCES_CLEANINGUP"})


def cut_off(history: History) -> Iterator[Finding]:
    """Yield a finding if a restart found the application live, and no log shows it recovered."""
    start, application = history.cut_off_by, history.application
    if start and application and application.state not in app_final_states():
        was = f"{history.id} was {history.steps('app', history.id)[-1].target} when the"
        message = f"{was} ResourceManager restarted, and these logs don't show it recovered"
        yield finding("cut-off", start, message, history.id)


def outlived(history: History) -> Iterator[Finding]:
    """Yield the attempts and containers that were still alive long after their application."""
    if history.is_beneath_a_job:
        return
    owners = (*history.lives("app", history.id), *history.lives("nm-app", history.id))
    ends = {life.uptime: _end_of(life) for life in owners}
    for life in history.all_lives:
        _, file, stamp, machine, id, source, target, _ = last = life.steps[-1]
        if id == history.id or not life.state or target == "RESERVED":
            continue
        if (ended := life.ended) and (machine == "attempt" or not stamp):
            continue
        end = ends.get(life.uptime)
        if ended and (not end or (end.file == file and last.line < end.line) or end.stamp == stamp):
            continue
        alive = stamp if ended else life.uptime.last_heard
        if (late := _lateness(life, alive, end, history.application)) > GRACE:
            where = "its NodeManager" if machine == "nm-container" else "the ResourceManager"
            still = f"{id} was still {source if ended else target} on {where}"
            message = f"{still} at least {in_words(late)} after {history.id} ended"
            yield finding("outlived", last, message, id)


def stuck(history: History, after: float) -> list[Stuck]:
    """Return what had waited too long at its daemon's last line. An application stands for all."""
    found = []
    for life in history.latest_lives() if history.is_yarns else ():
        if (seconds := stuck_for(life)) is None or seconds <= after:
            continue
        line, file, _, machine, id, _, state, _ = life.steps[-1]
        ended = history.application and history.application.state in app_final_states()
        if ended and life.uptime.restart and not machine.startswith("nm-"):
            continue  # a later ResourceManager saw it through
        found.append(
            Stuck(id=id, machine=machine, state=state, seconds=seconds, file=file, line=line)
        )
    return [entry for entry in found if entry.machine == "app"] or found


def stuck_for(life: Life) -> float | None:
    """Return how long it has `waited`, unless its last state is one to stay in."""
    return None if life.ended or life.steps[-1].target in _AT_WORK else waited(life)


def waited(life: Life) -> float | None:
    """Return how long an entity had been in its last state when its daemon was last heard."""
    return seconds_between(life.steps[-1].stamp, life.uptime.last_heard) if life.state else None


def _lateness(
    life: Life, alive: str | None, end: Transition | None, application: Application | None
) -> float:
    if end:
        return seconds_between(end.stamp, alive) or 0
    if not (application and application.start_time and application.finish_time):
        return 0
    # Its daemon never heard. Whatever the clocks say, it has lived longer than its application.
    lifetime = application.finish_time - application.start_time
    return (seconds_between(life.steps[0].stamp, alive) or 0) - lifetime.total_seconds()


def _end_of(application: Life) -> Transition | None:
    ends = _TOLD_TO_FINISH if application.steps[-1].machine == "nm-app" else app_final_states()
    return next((step for step in application.steps if step[6] in ends), None)
