"""One row against one table. Guards can't be evaluated, so an entity is in a set of states."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from yarnsm.replay._rules import Objection, Rules, either, illegal, invalid

States = frozenset[str]
UNKNOWN: States = frozenset()


class Change(NamedTuple):
    before: States
    after: States
    violation: Objection | None = None


@lru_cache(maxsize=4096)
def walk(rules: Rules, last: States, source: States, event: str | None, target: States) -> Change:
    """Return where a row takes an entity. The states that it leaves out are empty."""
    if strange := [state for state in source | target if not rules.has_state(state)]:
        return Change(source or last, UNKNOWN, illegal(rules.no_state(min(strange))))
    if event and not rules.has_event(event):
        instead = rules.accepted(known) if (known := source or last) else rules.all_events()
        violation = invalid(f"{rules.table.machine} has no event {event}; {instead}")
        return Change(known, target or known, violation)
    if source:
        return _take(rules, source & last or source, event, target)
    if event:
        return _take(rules, last, event, target) if last else _first(rules, event, target)
    if not last:
        return Change(last, target)
    if after := target & (last | rules.targets(last)):
        return Change(last, after)
    what = f"it is in {either(target)}, but was last in {either(last)}"
    return Change(last, target, _automatic(rules, last, target) or jump(rules, last, target, what))


def _take(rules: Rules, before: States, event: str | None, target: States) -> Change:
    possible = rules.targets(before, event) | (UNKNOWN if event or rules.start else before)
    if after := possible & target if target else possible:
        return Change(before, after)
    if not event and (automatic := _automatic(rules, before, target)):
        return Change(before, target, automatic)
    violation = rules.violation(before, event, min(target, default=None))
    # An invalid event changes nothing. After an illegal move, the state is unknown.
    return Change(before, UNKNOWN if target and not target <= before else before, violation)


def _first(rules: Rules, event: str, target: States) -> Change:
    """Return the change in an entity's first row, from every state in which it makes sense."""
    arcs = {(s, t) for s, t in rules.arcs(event) if not target or t in target}
    # Final states ignore many events, and would then go on to excuse nearly anything.
    if arcs := {(s, t) for s, t in arcs if s != t} or arcs:
        return Change(frozenset(s for s, _ in arcs), frozenset(t for _, t in arcs))
    if anywhere := {t for _, t in rules.arcs(event)}:
        message = f"{event} never leads to {either(target)}, only to {either(anywhere)}"
        return Change(UNKNOWN, UNKNOWN, illegal(message))
    return Change(UNKNOWN, UNKNOWN, invalid(f"no state accepts {event}"))


def _automatic(rules: Rules, before: States, target: States) -> Objection | None:
    if event := rules.automatic_event(before, target):
        move = f"{either(before)} to {either(target)}"
        return Objection(
            "automatic-move", f"{move} is no declared transition; only {event} explains it"
        )
    return None


def jump(rules: Rules, last: States, now: States, what: str) -> Objection:
    """Judge a jump from one state to another, which `what` describes."""
    if rules.can_reach(last, now):
        return Objection("gap", f"{what}; lines are missing")
    message = f"{what}, from where {either(now)} can't be reached; {rules.ways_out(last)}"
    return Objection("unreachable-state", message)
