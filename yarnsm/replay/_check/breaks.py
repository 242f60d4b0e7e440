"""What is wrong with a legal step, given the steps before it: of its entity, or of its attempt."""

from __future__ import annotations

from enum import Enum, auto

from yarnsm.replay._check.lives import Life
from yarnsm.replay._check.walk import States, jump
from yarnsm.replay._records import Transition
from yarnsm.replay._rules import Objection, Rules
from yarnsm.replay._times import is_before

_RESERVED = "container", "RESERVED"
_UNREGISTERED = frozenset({"SUBMITTED", "SCHEDULED", "ALLOCATED_SAVING", "ALLOCATED", "LAUNCHED"})


class Break(Enum):
    NEW_LIFE = auto()
    """Another entity goes by the same id, or this one is being recovered."""
    REPEAT = auto()
    """The line has been read before."""


def explain_break(life: Life, step: Transition, rules: Rules) -> Break | Objection:
    """Say why a step starts elsewhere than the last one ended."""
    first, last = life.steps[0], life.steps[-1]
    begins = step.source == rules.table.initial
    # An engine's log has no step for a creation, and no log has one for a withdrawn reservation.
    if begins and (life.uptime.is_engine or (step.machine, last.target) == _RESERVED):
        return Break.NEW_LIFE
    if step.stamp and any(step[2:] == earlier[2:] for earlier in life.steps):
        return Break.REPEAT
    if rules.start:
        return _violation(life, step, rules)
    if step.event == "RECOVER":
        return Break.NEW_LIFE
    if (first.source != "NEW" or _recovers(first, rules)) and is_before(step.stamp, first.stamp):
        return Break.NEW_LIFE  # its beginning, from rotated files that were joined newest first
    if begins and life.ended and (step.machine == "node" or _node_reports_it(step, rules)):
        return Break.NEW_LIFE
    return _violation(life, step, rules)


def begins_again(last: States, row: Transition, target: States, rules: Rules) -> bool:
    """Tell whether a row that names no source starts a new life."""
    table, event = rules.table, row.event
    if event == "RECOVER" and not rules.start:
        return True
    returns = row.machine == "node" and last <= table.final_states
    if not (returns or (row.machine == "container" and last == {"RESERVED"})):
        return False
    if target & last or (event and rules.targets(last, event)):
        return False
    beginnings = rules.targets([table.initial], event)
    return bool(target & (beginnings | {table.initial}) if target else beginnings)


def mismatch(life: Life, attempt: Life | None, row: Transition) -> Objection | None:
    """Say how an application's newest step contradicts its latest attempt, if it does."""
    if life.state not in ("RUNNING", "FINISHED"):
        return None
    first, step, uptime = life.steps[0], life.steps[-1], life.uptime
    if step.source in ("", "NEW", "KILLING") or step.line != row.line or uptime.is_engine:
        return None
    if attempt is None or attempt.uptime is not uptime:
        # An extract may have left attempts out, and only YARN's ids say whose an attempt is.
        since = (
            uptime.machines[each] for each in uptime.machines.keys() & {"attempt", "container"}
        )
        shown = any(not is_before(step.stamp, stamp) for stamp in since)
        complete = shown and step.id.startswith("application_")
        if complete and (first.target, step.target) == ("NEW_SAVING", "RUNNING"):
            return Objection(
                "attempt-mismatch", "it is RUNNING, but these logs show no attempt of it"
            )
        return None
    last, state = attempt.steps[-1], attempt.state
    if last.source == "NEW" and state != "SUBMITTED":
        return None  # recovery restores an attempt as it was stored, not as it was
    if step.target == "RUNNING" and state in _UNREGISTERED | {"FAILED", "KILLED"}:
        problem = "it is RUNNING with no registered attempt"
    elif step.target == "FINISHED" and state in ("FAILED", "KILLED"):
        problem = "it is FINISHED, though its last attempt did not finish"
    else:
        return None
    return Objection("attempt-mismatch", f"{problem}: {last.id} is {state} (line {last.line})")


def _violation(life: Life, step: Transition, rules: Rules) -> Objection:
    last = life.steps[-1]
    place = f"line {last.line}" if last.file == step.file else f"{last.file}:{last.line}"
    what = f"it leaves {step.source}, but was last in {last.target} ({place})"
    if (found := jump(rules, life.states, rules.meant(step.source), what)).kind == "gap":
        return found
    if step.machine == "node":
        return Objection("gap", f"{what}; it must have registered again")
    if not (life.uptime.shows_starts or rules.start) and _may_follow_restart(last, step, rules):
        return Objection("gap", f"{what}; a restart that this log doesn't show would explain it")
    if is_before(step.stamp, last.stamp):
        return found.then("; this line has the earlier time, so the lines may be out of order")
    return found


def _recovers(step: Transition, rules: Rules) -> bool:
    return rules.events(step.source, step.target) == {"RECOVER"} or step.event == "RECOVER"


def _node_reports_it(step: Transition, rules: Rules) -> bool:
    """Return whether the step recovers a container, as when a lost node comes back with it."""
    return step.machine == "container" and _recovers(step, rules)


def _may_follow_restart(last: Transition, step: Transition, rules: Rules) -> bool:
    if step.source != "NEW":
        return False
    if step.machine == "nm-container":  # recovery takes it through its usual states again
        return last.target != "DONE" or step.target == "DONE"
    return "RECOVER" in rules.events(step.source, step.target)
