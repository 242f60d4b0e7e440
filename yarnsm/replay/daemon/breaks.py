"""What it means when a legal transition does not start where the entity's last one ended."""

from __future__ import annotations

from enum import Enum, auto

from yarnsm.replay.records import History, Transition
from yarnsm.replay.rules import Fault, Rules
from yarnsm.replay.times import is_before

INITIAL = "NEW"


class Break(Enum):
    NEW_LIFE = auto()
    """Another entity goes by the same id."""
    RESTART = auto()
    """The entity is being recovered, so its daemon has restarted."""
    REPEAT = auto()
    """The line has been read before."""


def explain_break(
    history: History, step: Transition, rules: Rules, *, shows_starts: bool
) -> Break | Fault:
    """`shows_starts` is false for extracts, in which a restart may leave no trace."""
    first, last = history.steps[0], history.steps[-1]
    begins, ended = step.source == INITIAL, last.target in rules.table.final_states
    if begins and step.machine == "container" and last.target == "RESERVED":
        return Break.NEW_LIFE  # a reservation is withdrawn without an event
    if step.stamp and any(step[2:] == earlier[2:] for earlier in history.steps):
        return Break.REPEAT
    if step.event == "RECOVER":
        return Break.RESTART
    if (first.source != INITIAL or _recovers(first, rules)) and is_before(step.stamp, first.stamp):
        return Break.NEW_LIFE  # its beginning, from rotated files that were joined newest first
    if begins and ended and (step.machine == "node" or _node_reports_it(step, rules)):
        return Break.NEW_LIFE
    return _fault(last, step, rules, shows_starts)


def _fault(last: Transition, step: Transition, rules: Rules, shows_starts: bool) -> Fault:
    place = f"line {last.line}" if last.file == step.file else f"{last.file}:{last.line}"
    jump = f"it leaves {step.source}, but was last in {last.target} ({place})"
    if step.source in rules.reachable([last.target]):
        return Fault("gap", f"{jump}; lines are missing")
    if step.machine == "node":
        return Fault("gap", f"{jump}; it must have registered again")
    if not shows_starts and _may_follow_restart(last, step, rules):
        return Fault("gap", f"{jump}; a restart that this log doesn't show would explain it")
    message = f"{jump}, from where {step.source} can't be reached; {rules.ways_out([last.target])}"
    if is_before(step.stamp, last.stamp):
        message += "; this line has the earlier time, so the lines may be out of order"
    return Fault("unreachable-state", message)


def _recovers(step: Transition, rules: Rules) -> bool:
    return rules.events(step.source, step.target) == {"RECOVER"} or step.event == "RECOVER"


def _node_reports_it(step: Transition, rules: Rules) -> bool:
    """A node that comes back brings its containers, though the RM has given them up."""
    return step.machine == "container" and _recovers(step, rules)


def _may_follow_restart(last: Transition, step: Transition, rules: Rules) -> bool:
    if step.source != INITIAL:
        return False
    if step.machine == "nm-container":  # recovery takes it through its usual states again
        return last.target != "DONE" or step.target == "DONE"
    return "RECOVER" in rules.events(step.source, step.target)
