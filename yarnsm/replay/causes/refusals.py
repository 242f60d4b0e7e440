"""Invalid events, as causes: Hadoop drops the event, and the entity may hang for want of it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from attrs import evolve

from yarnsm.replay.causes.reasons import Reason
from yarnsm.replay.races import known_race
from yarnsm.replay.records import History, Refusal
from yarnsm.replay.result import Cause, Evidence


def invalid_events(
    refusals: Iterable[Refusal], ids: Collection[str], lives: Sequence[History]
) -> Iterator[Cause]:
    """Those of these entities, and those that name no entity but fit one."""
    for refusal in refusals:
        if refusal.id in ids:
            life = next(
                (x for x in lives if x.steps[0][3:5] == (refusal.machine, refusal.id)), None
            )
            yield _cause(refusal, life, f"for {refusal.id}")
        elif refusal.id is None and (life := next((x for x in lives if _fits(refusal, x)), None)):
            yield _cause(
                refusal, life, f"without naming whose; {life.steps[0].id} was in that state"
            )


def unnamed_events(refusals: Iterable[Refusal]) -> Iterator[Cause]:
    """For a paste that names no entity at all."""
    return (_cause(refusal, None, "without naming whose") for refusal in refusals)


def after_invalid_event(unexplained: Cause | None, invalid: Cause) -> Cause:
    if unexplained is None:
        return invalid
    summary = f"{unexplained.summary} {invalid.summary}"
    return evolve(invalid, summary=summary, evidence=(*unexplained.evidence, *invalid.evidence))


def _fits(refusal: Refusal, life: History) -> bool:
    before = [s for s in life.steps if s.file == refusal.file and s.line < refusal.line]
    if not before or (before[-1].machine, before[-1].target) != (refusal.machine, refusal.state):
        return False
    # Every entity that ever ended is in a final state, so the line must be near too.
    return len(before) < len(life.steps) or refusal.line - before[-1].line < 200


def _cause(refusal: Refusal, life: History | None, whose: str) -> Cause:
    event, state = refusal.event or "an event", refusal.state or "its state"
    version = life.uptime.version if life and life.uptime else None
    lead = known_race(refusal.machine or "", state, event, version)
    because = f"{event} was refused as invalid in {state}, {whose}"
    advice = "The event was dropped. That is harmless if the entity went on, or had ended. "
    if lead:
        because += f". As a lead and no more, {lead}"
        advice += "Compare that bug's report with this timeline."
    else:
        advice += f'Search Hadoop\'s tracker for "{event} at {state}".'
    line = Evidence(refusal.file, refusal.line, f"Invalid event: {event} at {state}")
    return Reason("invalid-event", because, advice, (line,)).as_cause("")
