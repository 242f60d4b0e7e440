"""Why an application has not ended: it waits, or its ResourceManager went away."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from yarnsm._text import in_words
from yarnsm.replay._causes.reasons import UNKNOWN, Reason
from yarnsm.replay._causes.waiting import why_waiting
from yarnsm.replay._check.lives import Life
from yarnsm.replay._history.consistency import waited
from yarnsm.replay._history.history import History, notices
from yarnsm.replay._records import Kind
from yarnsm.replay._rules import app_final_states
from yarnsm.replay._times import parse_time, seconds_between

UNACCEPTED = ("NEW", "NEW_SAVING", "SUBMITTED")
WAITING = (*UNACCEPTED, "SCHEDULED", "ALLOCATED_SAVING", "ALLOCATED", "LAUNCHED")
"""The states in which an application or an attempt waits for its AM to run."""
HELD_BACK = ("no-usable-node", "am-limit", "app-limit", "no-room")
"""The causes that make a wait worth a mention, however short it has been."""
NOTICEABLE = 60
"""The seconds of waiting that are worth a mention beside a kill or a restart."""

_RECOVERY = "Turn on yarn.resourcemanager.recovery.enabled so that applications outlive a restart."


def why_unfinished(history: History, life: Life, stuck_after: float) -> Reason | None:
    last, seconds, cut = life.steps[-1], waited(life) or 0, why_cut_off(life)
    wait = None
    if last.target != "RUNNING":
        attempt = latest_attempt(history) if last.target == "ACCEPTED" else None
        waiter = attempt if attempt and attempt.state not in app_final_states() else life
        until = parse_time(life.uptime.last_heard)
        wait = why_waiting(history, waiter, waiter.steps[-1], until).shown_by(last)
    patience = min(stuck_after, NOTICEABLE) if cut else stuck_after
    if wait is None or (wait.kind not in HELD_BACK and seconds <= patience):
        return cut and cut.within(f"the application was {last.target} when ").shown_by(last)
    length = f" for at least {in_words(seconds)}" if seconds >= 1 else ""
    wait = wait.within(f"the application waited in {last.target}{length}, because ")
    if cut is None:
        return wait
    both = wait.due_to(cut, ". Then ")
    return both if wait.kind == UNKNOWN else both._replace(kind=wait.kind, advice=wait.advice)


def why_cut_off(life: Life) -> Reason | None:
    if not ((uptime := life.uptime).restart or uptime.standby):
        return None
    signal = next(iter(notices(life, Kind.SIGNAL)), None)
    errors = notices(life, Kind.FATAL, Kind.STORE)[-1:]
    errors = [e for e in errors if abs(seconds_between(e.stamp, uptime.last_heard) or 0) < 600]
    what, advice = "restarted", _RECOVERY
    if signal:
        what = f"was stopped by {signal.get('signal')}" + " and restarted" * bool(uptime.restart)
    elif uptime.standby and not (uptime.restart and uptime.restart.new_process):
        what = "went to standby"
        advice = f"If it is one of a pair, fetch the other ResourceManager's log. {advice}"
    if errors and not signal:
        what += f' after an error ("{errors[0].text}")'
        advice = f"Look into that error. {advice}"
    because = f"the ResourceManager {what}, and these logs don't show it recovered"
    return Reason("rm-restart", because, advice, (signal, *errors, uptime.standby, uptime.restart))


def long_waits(history: History, stuck_after: float) -> Iterator[Reason]:
    lives = [*history.lives("app", history.id)]
    lives += (life for id in history.ids("appattempt_") for life in history.lives("attempt", id))
    for life in lives:
        for since, step in pairwise(life.steps):
            began, ended = parse_time(since.stamp), parse_time(step.stamp)
            if since.target not in WAITING or step.target in ("FINAL_SAVING", *app_final_states()):
                continue
            if began and ended and (seconds := (ended - began).total_seconds()) > stuck_after:
                state = since.target if since.machine == "app" else "ACCEPTED"
                wait = why_waiting(history, life, since, began + (ended - began) / 2)
                lead = f"it waited in {state} for {in_words(seconds)}, because "
                yield wait.within(lead).shown_by(step)


def recoveries(history: History) -> Iterator[Reason]:
    for before, after in pairwise(history.lives("app", history.id)):
        if (last := before.steps[-1]).target not in app_final_states():
            because = f"a restart or failover found it {last.target}, and it was recovered"
            cut = why_cut_off(before)
            yield Reason("rm-restart", because, "", (*(cut.proofs if cut else ()), after.steps[0]))


def latest_attempt(history: History) -> Life | None:
    lives = (history.life("attempt", id) for id in reversed(history.ids("appattempt_")))
    return next(filter(None, lives), None)
