"""One row against one table. Guards can't be evaluated, so an entity is in a set of states."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from yarnsm.replay._rules import Rules, Violation, either

States = frozenset[str]
UNKNOWN: States = frozenset()


class Move(NamedTuple):
    before: States
    after: States
    violation: Violation | None = None


@lru_cache(maxsize=4096)
def walk(rules: Rules, last: States, source: States, event: str | None, target: States) -> Move:
    """Return where a row takes an entity. The states that it leaves out are empty."""
    if strange := [state for state in source | target if not rules.has_state(state)]:
        return Move(
            source or last, UNKNOWN, Violation("illegal-transition", rules.no_state(min(strange)))
        )
    if event and not rules.has_event(event):
        instead = rules.accepted(known) if (known := source or last) else rules.all_events()
        violation = Violation(
            "invalid-event", f"{rules.table.machine} has no event {event}; {instead}"
        )
        return Move(known, target or known, violation)
    if source:
        return _take(rules, source & last or source, event, target)
    if event:
        return _take(rules, last, event, target) if last else _first(rules, event, target)
    if not last:
        return Move(last, target)
    if after := target & (last | rules.targets(last)):
        return Move(last, after)
    what = f"it is in {either(target)}, but was last in {either(last)}"
    return Move(last, target, _automatic(rules, last, target) or jump(rules, last, target, what))


def _take(rules: Rules, before: States, event: str | None, target: States) -> Move:
    possible = rules.targets(before, event) | (UNKNOWN if event or rules.start else before)
    if after := possible & target if target else possible:
        return Move(before, after)
    if not event and (automatic := _automatic(rules, before, target)):
        return Move(before, target, automatic)
    violation = rules.violation(before, event, min(target, default=None))
    # An invalid event changes nothing. After an illegal move, the state is unknown.
    return Move(before, UNKNOWN if target and not target <= before else before, violation)


def _first(rules: Rules, event: str, target: States) -> Move:
    """The log may start in mid-life, so take every state in which the row makes sense."""
    arcs = {(s, t) for s, t in rules.arcs(event) if not target or t in target}
    # Final states ignore many events, and would then go on to excuse nearly anything.
    if arcs := {(s, t) for s, t in arcs if s != t} or arcs:
        return Move(frozenset(s for s, _ in arcs), frozenset(t for _, t in arcs))
    if anywhere := {t for _, t in rules.arcs(event)}:
        message = f"{event} never leads to {either(target)}, only to {either(anywhere)}"
        return Move(UNKNOWN, UNKNOWN, Violation("illegal-transition", message))
    return Move(UNKNOWN, UNKNOWN, Violation("invalid-event", f"no state accepts {event}"))


def _automatic(rules: Rules, before: States, target: States) -> Violation | None:
    if event := rules.automatic_event(before, target):
        move = f"{either(before)} to {either(target)}"
        return Violation(
            "automatic-move", f"{move} is no declared transition; only {event} explains it"
        )
    return None


def jump(rules: Rules, last: States, now: States, what: str) -> Violation:
    """Judge a jump from one state to another, which `what` describes."""
    if rules.can_reach(last, now):
        return Violation("gap", f"{what}; lines are missing")
    message = f"{what}, from where {either(now)} can't be reached; {rules.ways_out(last)}"
    return Violation("unreachable-state", message)
