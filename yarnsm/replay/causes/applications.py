"""Why an application failed, was killed, was cut off or is stuck."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from yarnsm.replay.applications import ENDINGS
from yarnsm.replay.causes.attempts import diagnostics_of, failed_attempts, master_of
from yarnsm.replay.causes.containers import container_failures
from yarnsm.replay.causes.reasons import (
    UNKNOWN,
    Reason,
    deepened,
    in_their_words,
    plainly,
    recognised,
)
from yarnsm.replay.causes.story import Story, notices
from yarnsm.replay.causes.table import KILLS, LIFETIME, OWN_LOGS, REJECTED, REJECTIONS, WAITS
from yarnsm.replay.causes.waiting import told_reason, why_waiting
from yarnsm.replay.consistency import waited
from yarnsm.replay.records import History, Transition
from yarnsm.replay.result import Application, Cause
from yarnsm.replay.times import in_words, parse_time, seconds_between

_IT = "the application "
_KILLER = re.compile(
    r"was killed by user (\S+)(?: at (\S+))?(?: with diagnostic message: (.{1,200}))?"
)
_UNACCEPTED = ("NEW", "NEW_SAVING", "SUBMITTED")
_WAITS = (*_UNACCEPTED, "SCHEDULED", "ALLOCATED_SAVING", "ALLOCATED", "LAUNCHED")
_HELD_BACK = frozenset(rule.kind for rule in WAITS)
_NOTICEABLE = 60
"""The seconds of waiting that are worth a mention beside a kill or a restart."""
_RECOVERY = "Turn on yarn.resourcemanager.recovery.enabled so that applications outlive a restart."
_WHOLE_LOG = "Fetch the ResourceManager's whole log, or run yarn application -status {app}"


def application_cause(story: Story, application: Application, stuck_after: float) -> Cause | None:
    match application.state, application.final_status:
        case "FAILED", _:
            reason: Reason | None = _failed(story)
        case "KILLED", _:
            reason = _killed(story)
        case "FINISHED", "FAILED" | "KILLED" | "UNDEFINED" as status:
            reason = _gave_up(story, status)
        case "FINISHED", _:
            reason = None
        case _:
            reason = _unfinished(story, stuck_after)
    return reason and reason.as_cause(story.id)


def application_notes(
    story: Story, application: Application, stuck_after: float
) -> Iterator[Cause]:
    """What went wrong on the way, whether or not the application got over it."""
    reasons = [*_long_waits(story, stuck_after), *_recoveries(story)]
    if application.state != "FAILED":
        reasons += (
            r.within(f"attempt {_number(id)} failed, because ")
            for id, r in failed_attempts(story).items()
        )
    reasons += _task_failures(story)
    if application.state == "FINISHED" and application.final_status is None:
        because = "FINISHED is not success, and its final status is not in these logs"
        reasons.append(Reason(UNKNOWN, because, _WHOLE_LOG))
    return (reason.as_cause(story.id) for reason in reasons)


def _failed(story: Story) -> Reason:
    turn, said = story.turning_point("app", story.id), diagnostics_of(story)
    end = story.entered("app", story.id, "FAILED") or story.detail(story.id, "summary")
    if attempts := failed_attempts(story):
        return _out_of_attempts(attempts).shown_by(end)
    if turn and turn.event == "APP_SAVE_FAILED":
        advice = "Shrink its submission, or raise yarn.resourcemanager.zk-max-znode-size.bytes."
        return Reason(
            "state-store", f"{_IT}failed, because it could not be stored", advice, (turn,)
        )
    reason = recognised(REJECTIONS, said)
    rejected = turn and (
        turn.event == "APP_REJECTED" or (turn.source in _UNACCEPTED[1:] and not turn.event)
    )
    if reason is None and (rejected or story.detail(story.id, "refused")):
        reason = in_their_words(REJECTED, said)
        if not said:
            reason = reason.within("", ", and the reason is not in these logs")._replace(
                advice=_WHOLE_LOG
            )
    if reason:
        return reason.within(_IT).shown_by(turn)
    if said:
        return deepened(Reason(UNKNOWN, f"{_IT}failed", OWN_LOGS, (end,)), said)
    return Reason(UNKNOWN, f"{_IT}failed, and the reason is not in these logs", _WHOLE_LOG, (end,))


def _out_of_attempts(attempts: dict[str, Reason]) -> Reason:
    *earlier, (last_id, last) = attempts.items()
    if (count := _number(last_id)) == 1:
        return last.within(f"{_IT}failed, because ")
    failed = f"{_IT}failed after {count} attempts"
    alike = [r for _, r in earlier if (r.link or r.kind) == (last.link or last.kind)]
    if len(alike) == count - 1:
        proofs = (proof for reason in alike for proof in [*filter(None, reason.proofs)][1:2])
        return last.within(f"{failed}, because each time ").shown_by(*proofs)
    reason = last.within(f"{failed}, the last because ")
    known = [(id, r) for id, r in earlier if r.kind != UNKNOWN and r not in alike]
    for id, other in known[-1:]:
        reason = reason.within("", f". Attempt {_number(id)} failed because {other.because}")
        reason = reason.shown_by(*other.proofs)
    return reason


def _killed(story: Story) -> Reason:
    turn = story.turning_point("app", story.id)
    reason = _killer(story, turn).within(_IT).shown_by(turn or story.detail(story.id, "summary"))
    life = _latest_attempt(story)
    if life and turn and turn.source == "ACCEPTED":
        since = next((step for step in reversed(life.steps) if step.target in _WAITS), None)
        wait = since and why_waiting(story, life, since, parse_time(turn.stamp))
        seconds = since and seconds_between(since.stamp, turn.stamp)
        if wait and seconds and (seconds > _NOTICEABLE or wait.kind in _HELD_BACK):
            joint = f". It had waited in ACCEPTED for {in_words(seconds)}, because "
            return reason.due_to(wait, joint)._replace(kind=reason.kind)
    return reason


def _killer(story: Story, turn: Transition | None) -> Reason:
    said, audit = diagnostics_of(story), story.detail(story.id, "killed")
    if reason := recognised(KILLS, said):
        return reason
    named = next(((d, m) for d in said if (m := _KILLER.search(d.get("diagnostics") or ""))), None)
    if named:
        user, address, message = named[1].groups()
    elif audit:
        user, address, message = audit.get("user"), audit.get("address"), None
    else:
        limit = story.detail(story.id, "lifetime")
        age = limit and turn and seconds_between(limit.stamp, turn.stamp)
        if limit and age and age >= int(limit.get("seconds") or 0) - 1:
            return plainly(LIFETIME, limit)
        if said:
            return in_their_words(
                REJECTED._replace(kind="killed", because="was killed{quote}", advice=_WHOLE_LOG),
                said,
            )
        advice = "Fetch the ResourceManager's audit log, and look for its Kill Application Request."
        return Reason("killed", "was killed, and by whom is not in these logs", advice)
    because = f"was killed by user {user}" + (f" at {address}" if address else "")
    advice = "Ask that user. A client such as Spark, Hive or Oozie also kills what it gives up on."
    if user == "dr.who":
        because += ", which is anyone on the web UI or REST API who has not logged in"
        advice = "If nobody of yours did it, put authentication in front of the web UI."
    quote = f' ("{message.strip()}")' if message else ""
    return Reason("killed", because + quote, advice, (audit, named and named[0]))


def _gave_up(story: Story, status: str) -> Reason | None:
    """It ended in good order, but its AM did not call that a success."""
    summary = story.detail(story.id, "summary") or story.entered("app", story.id, "FINISHED")
    because = f"{_IT}finished, but its AM reported the final status {status}"
    reason = Reason(
        "am-reported-failure", because, f"YARN itself saw no fault. {OWN_LOGS}", (summary,)
    )
    attempts = failed_attempts(story)
    if status == "UNDEFINED" and not attempts:
        return None
    reason = deepened(reason, diagnostics_of(story))
    if reason.kind == "am-reported-failure":
        if tasks := next(_task_failures(story), None):
            root = reason.due_to(tasks, ". Before that, ")
        elif attempts:
            id, last = attempts.popitem()
            root = reason.due_to(last, f". Before that, attempt {_number(id)} failed, because ")
        else:
            told = "" if diagnostics_of(story) else ". Its reason is not in these logs"
            return reason.within("", told)
        return root._replace(kind=reason.kind) if root.kind in ("exit-code", UNKNOWN) else root
    return reason


def _unfinished(story: Story, stuck_after: float) -> Reason | None:
    life = story.life("app", story.id)
    if life is None:
        reason = told_reason(story)
        return reason and reason.within(f"{_IT}was waiting in ACCEPTED, because ")
    last, seconds, cut = life.steps[-1], waited(life), _cut_off(life)
    if last.target == "RUNNING":
        return cut and cut.within(f"{_IT}was RUNNING when ").shown_by(last)
    attempt = _latest_attempt(story) if last.target == "ACCEPTED" else None
    waiter = attempt if attempt and attempt.state in _WAITS else life
    until = parse_time(life.uptime.last_heard) if life.uptime else None
    wait = why_waiting(story, waiter, waiter.steps[-1], until).shown_by(last)
    certain = wait.kind in _HELD_BACK
    if not (certain or (seconds or 0) > (min(stuck_after, _NOTICEABLE) if cut else stuck_after)):
        return cut and cut.within(f"{_IT}was {last.target} when ").shown_by(last)
    length = f" for {in_words(seconds)}" if seconds and seconds >= 1 else ""
    wait = wait.within(f"{_IT}waited in {last.target}{length}, because ")
    if cut is None:
        return wait
    both = wait.due_to(cut, ". Then ")
    return both if wait.kind == UNKNOWN else both._replace(kind=wait.kind, advice=wait.advice)


def _cut_off(life: History) -> Reason | None:
    if not (uptime := life.uptime) or not (uptime.restart or uptime.standby):
        return None
    signal = next(iter(notices(life, "signal")), None)
    errors = notices(life, "fatal", "store")[-1:]
    errors = [e for e in errors if abs(seconds_between(e.stamp, uptime.last_heard) or 0) < 600]
    what = "restarted" if uptime.restart and uptime.restart.new_process else "went to standby"
    advice = _RECOVERY
    if signal:
        what = f"was stopped by {signal.get('signal')}" + (
            " and restarted" if uptime.restart else ""
        )
    elif errors:
        what += f' after an error ("{errors[0].text}")'
        advice = f"Look into that error. {_RECOVERY}"
    if not signal and "standby" in what:
        what = what if uptime.standby else "restarted"
        advice = f"If it has a standby, fetch the other ResourceManager's log. {advice}"
    because = f"the ResourceManager {what}, and these logs don't show it recovered"
    return Reason("rm-restart", because, advice, (signal, *errors, uptime.standby, uptime.restart))


def _task_failures(story: Story) -> Iterator[Reason]:
    """One for each kind, the commonest first."""
    masters = {master_of(story, id) for id in failed_attempts(story)}
    failures = [(id, r) for id, r in container_failures(story, "\0") if id not in masters]
    for kind, count in Counter(reason.kind for _, reason in failures).most_common():
        id, reason = next(failure for failure in failures if failure[1].kind == kind)
        reason = reason._replace(because=reason.because.replace("\0", id, 1))
        yield reason.within("", f", as did {count - 1} more of its containers" if count > 1 else "")


def _long_waits(story: Story, stuck_after: float) -> Iterator[Reason]:
    lives = [*story.lives("app", story.id)]
    lives += (life for id in story.ids("appattempt_") for life in story.lives("attempt", id))
    for life in lives:
        for since, step in pairwise(life.steps):
            began, ended = parse_time(since.stamp), parse_time(step.stamp)
            if since.target not in _WAITS or step.target in ("FINAL_SAVING", *ENDINGS):
                continue
            if began and ended and (seconds := (ended - began).total_seconds()) > stuck_after:
                state = since.target if since.machine == "app" else "ACCEPTED"
                wait = why_waiting(story, life, since, began + (ended - began) / 2)
                yield wait.within(
                    f"it waited in {state} for {in_words(seconds)}, because "
                ).shown_by(step)


def _recoveries(story: Story) -> Iterator[Reason]:
    for before, after in pairwise(story.lives("app", story.id)):
        if (last := before.steps[-1]).target not in ENDINGS:
            because = f"a restart or failover found it {last.target}, and it was recovered"
            cut = _cut_off(before)
            yield Reason("rm-restart", because, "", (*(cut.proofs if cut else ()), after.steps[0]))


def _latest_attempt(story: Story) -> History | None:
    lives = (story.life("attempt", id) for id in reversed(story.ids("appattempt_")))
    return next(filter(None, lives), None)


def _number(attempt: str) -> int:
    return int(attempt.rpartition("_")[2][-9:])
