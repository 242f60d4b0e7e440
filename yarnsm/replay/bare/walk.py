"""One row against one table. Guards can't be evaluated, so an entity is in a set of states."""

from __future__ import annotations

from typing import NamedTuple

from yarnsm.replay.rules import Fault, Rules, either

States = frozenset[str]
UNKNOWN: States = frozenset()


class Move(NamedTuple):
    before: States
    after: States
    fault: Fault | None = None


def walk(rules: Rules, last: States, source: States, event: str | None, target: States) -> Move:
    """Where a row takes an entity. `source` and `target` are empty if the row leaves them out."""
    if strange := [state for state in source | target if not rules.has_state(state)]:
        return Move(
            source or last, UNKNOWN, Fault("illegal-transition", rules.no_state(min(strange)))
        )
    if event and not rules.has_event(event):
        instead = rules.accepted(known) if (known := source or last) else rules.all_events()
        fault = Fault("invalid-event", f"{rules.table.machine} has no event {event}; {instead}")
        return Move(known, target or known, fault)
    if source:
        move = _take(rules, source & last or source, event, target)
        if move.fault or not last or source & last:
            return move
        return move._replace(fault=_jump(rules, last, source, "leaves"))
    if event:
        return _take(rules, last, event, target) if last else _first(rules, event, target)
    if not last:
        return Move(last, target)
    if after := target & (last | rules.targets(last)):
        return Move(last, after)
    return Move(
        last, target, _automatic(rules, last, target) or _jump(rules, last, target, "is in")
    )


def _take(rules: Rules, before: States, event: str | None, target: States) -> Move:
    possible = rules.targets(before, event) | (UNKNOWN if event or rules.start else before)
    if after := possible & target if target else possible:
        return Move(before, after)
    if not event and (automatic := _automatic(rules, before, target)):
        return Move(before, target, automatic)
    fault = rules.fault(before, event, min(target, default=None))
    # An invalid event changes nothing. After an illegal move, the state is unknown.
    return Move(before, UNKNOWN if target and not target <= before else before, fault)


def _first(rules: Rules, event: str, target: States) -> Move:
    """The log may start in mid-life, so take every state in which the row makes sense."""
    arcs = {(s, t) for s, t in rules.arcs(event) if not target or t in target}
    # Final states ignore many events, and would then go on to excuse nearly anything.
    if arcs := {(s, t) for s, t in arcs if s != t} or arcs:
        return Move(frozenset(s for s, _ in arcs), frozenset(t for _, t in arcs))
    if anywhere := {t for _, t in rules.arcs(event)}:
        message = f"{event} never leads to {either(target)}, only to {either(anywhere)}"
        return Move(UNKNOWN, UNKNOWN, Fault("illegal-transition", message))
    return Move(UNKNOWN, UNKNOWN, Fault("invalid-event", f"no state accepts {event}"))


def _automatic(rules: Rules, before: States, target: States) -> Fault | None:
    if event := rules.automatic_event(before, target):
        move = f"{either(before)} to {either(target)}"
        return Fault(
            "automatic-move", f"{move} is no declared transition; only {event} explains it"
        )
    return None


def _jump(rules: Rules, last: States, now: States, verb: str) -> Fault:
    jump = f"it {verb} {either(now)}, but was last in {either(last)}"
    if rules.can_reach(last, now):
        return Fault("gap", f"{jump}; rows are missing, as {rules.ways_out(last)}")
    message = f"{jump}, from where {either(now)} can't be reached; {rules.ways_out(last)}"
    return Fault("unreachable-state", message)
