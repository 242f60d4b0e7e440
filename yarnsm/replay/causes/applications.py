"""Why an application failed, was killed, was cut off or is stuck."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from yarnsm.replay.causes.attempts import diagnostics_of, failed_attempts, master_of
from yarnsm.replay.causes.containers import container_failures
from yarnsm.replay.causes.kills import why_killed
from yarnsm.replay.causes.reasons import (
    UNKNOWN,
    Reason,
    deepened,
    ending,
    in_their_words,
    recognised,
)
from yarnsm.replay.causes.story import Story
from yarnsm.replay.causes.table import OWN_LOGS, ROUTINE, WHOLE_LOG
from yarnsm.replay.causes.table.applications import REJECTED, REJECTIONS
from yarnsm.replay.causes.unfinished import long_waits, recoveries, why_cut_off, why_unfinished
from yarnsm.replay.causes.waiting import told_reason
from yarnsm.replay.result import Application, Cause

_IT = "the application "
_UNACCEPTED = ("NEW", "NEW_SAVING", "SUBMITTED")


def application_cause(story: Story, application: Application, stuck_after: float) -> Cause | None:
    match application.state, application.final_status:
        case "FAILED", _:
            reason: Reason | None = _failed(story)
        case "KILLED", _:
            reason = why_killed(story)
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
    reasons = [*long_waits(story, stuck_after), *recoveries(story)]
    if application.state != "FAILED":
        reasons += (
            r.within(f"attempt {_number(id)} failed, because ")
            for id, r in failed_attempts(story).items()
        )
    reasons += _task_failures(story)
    if application.state == "FINISHED" and application.final_status is None:
        because = "FINISHED is not success, and its final status is not in these logs"
        reasons.append(Reason(UNKNOWN, because, WHOLE_LOG))
    if application.state is None:
        because = "its ending is not in these logs"
        reasons.append(Reason(UNKNOWN, because, WHOLE_LOG))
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
                advice=WHOLE_LOG
            )
    if reason:
        return reason.within(_IT).shown_by(turn)
    if (reason := ending(said, None, "its AM container")) and reason.kind != ROUTINE:
        return reason.within(f"{_IT}failed, because ").shown_by(end)
    if said:
        return deepened(Reason(UNKNOWN, f"{_IT}failed", OWN_LOGS, (end,)), said)
    return Reason(UNKNOWN, f"{_IT}failed, and the reason is not in these logs", WHOLE_LOG, (end,))


def _out_of_attempts(attempts: dict[str, Reason]) -> Reason:
    *earlier, (last_id, last) = attempts.items()
    if (count := _number(last_id)) == 1:
        return last.within(f"{_IT}failed, because ")
    failed = f"{_IT}failed after {count} attempts"
    alike = [r for _, r in earlier if r.first_link == last.first_link != UNKNOWN]
    if len(alike) == count - 1:
        proofs = (proof for reason in alike for proof in [*filter(None, reason.proofs)][1:2])
        return last.within(f"{failed}, because each time ").shown_by(*proofs)
    reason = last.within(f"{failed}, the last because ")
    known = [(id, r) for id, r in earlier if r.kind != UNKNOWN and r not in alike]
    for id, other in known[-1:]:
        reason = reason.within("", f". Attempt {_number(id)} failed because {other.because}")
        reason = reason.shown_by(*other.proofs)
    return reason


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
    """The logs may stop short of its end, or be a paste that holds none of its transitions."""
    life, attempts = story.life("app", story.id), failed_attempts(story)
    if story.detail(story.id, "failed") and attempts:
        return _out_of_attempts(attempts)
    if story.entered("app", story.id, "KILLING") and not (life and why_cut_off(life)):
        return why_killed(story)
    if life and (reason := why_unfinished(story, life, stuck_after)):
        return reason
    if attempts and max(attempts) == max([*attempts, *story.ids("appattempt_")]):
        id, last = attempts.popitem()
        return last.within(f"attempt {_number(id)} failed, because ")
    if life:
        return None
    if wait := told_reason(story):
        return wait.within(f"{_IT}was waiting in ACCEPTED, because ")
    if said := diagnostics_of(story)[-1:]:
        return deepened(Reason("am-reported-failure", f"{_IT}reported a problem", OWN_LOGS), said)
    return next(_task_failures(story), None)


def _task_failures(story: Story) -> Iterator[Reason]:
    """One for each kind, the commonest first."""
    masters = {master_of(story, id) for id in failed_attempts(story)}
    failures = [reason for id, reason in container_failures(story) if id not in masters]
    for kind, count in Counter(reason.kind for reason in failures).most_common():
        reason = next(reason for reason in failures if reason.kind == kind)
        yield reason.within(
            "", f". {count - 1:,} more of its containers ended the same way" if count > 1 else ""
        )


def _number(attempt: str) -> int:
    return int(attempt.rpartition("_")[2][-9:])
