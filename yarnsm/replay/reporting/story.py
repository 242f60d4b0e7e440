"""What daemon logs and bare logs say of an entity, up to a moment."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, tzinfo
from itertools import takewhile

from yarnsm.errors import YarnsmError
from yarnsm.lifecycles import CHARTS
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.records import Detail, Transition
from yarnsm.replay.reporting.moment import is_after, milliseconds, read_stamp, zone_of
from yarnsm.replay.reporting.values import integer
from yarnsm.replay.times import is_before

# States that only older releases have, and today's state that shows the same.
_FORMER = {"REMOVING": "FINAL_SAVING", "RECOVERED": "NEW", "LOCALIZED": "SCHEDULED"}
_SELF_DATING = {"NEW_SAVING": "startTime", "FINAL_SAVING": "finishTime", "REMOVING": "finishTime"}
"""An application enters these states within moments of a time that its summary gives."""


class Story:
    def __init__(self, ledger: Ledger, application: str | None, at: datetime | None) -> None:
        self.ledger = ledger
        self.at = at
        self._charts = {name: ledger.options.derived(name) or CHARTS[name] for name in CHARTS}
        self._zone = self._zone_shown_by(application) if application else None

    def steps(self, id: str, machine: str) -> list[Transition]:
        """The entity's steps up to the moment, over all of its lives, the truest life last."""
        lives = [
            list(takewhile(self._has_happened, life.steps))
            for life in self.ledger.histories.get(id, ())
            if life.steps and life.steps[0].machine == machine
        ]
        ordered: list[list[Transition]] = []
        for life in filter(None, lives):
            outranked = ordered and self._outranks(ordered[-1][-1], life[-1])
            ordered.insert(-1 if outranked else len(ordered), life)
        return [step for life in ordered for step in life]

    def details(self, id: str, *kinds: str, ever: bool = False) -> list[Detail]:
        """With `ever`, even those after the moment: some lines tell what was always true."""
        found = (detail for detail in self.ledger.details.get(id, ()) if detail.kind in kinds)
        return [detail for detail in found if ever or not self._is_later(detail)]

    def fields(self, id: str, *kinds: str, ever: bool = False) -> dict[str, str]:
        """What lines of these kinds say. Where they differ, the last holds."""
        return dict(pair for each in self.details(id, *kinds, ever=ever) for pair in each.fields)

    def shown(self, steps: Sequence[Transition]) -> str | None:
        """The public state, or sub-state, that the steps lead to."""
        for step in reversed(steps):
            public = {str(state): to for state, to in self._charts[step.machine].public.items()}
            for state in (step.target, step.source):
                if shown := public.get(_FORMER.get(state, state), state):
                    return str(shown)
        return None

    def time(self, step: Transition | None) -> int | None:
        """When the ResourceManager logged it, in milliseconds since 1970, if its zone is known."""
        return step and milliseconds(read_stamp(step.stamp), self._zone)

    def _outranks(self, step: Transition, other: Transition) -> bool:
        # Two hosts' clocks may differ, so an ending counts for more than a time. Only nodes return.
        final = self._charts[step.machine].table.final_states
        if step.machine != "node" and (step.target in final) != (other.target in final):
            return step.target in final
        return step.file != other.file and is_before(other.stamp, step.stamp)

    def _has_happened(self, step: Transition) -> bool:
        if self.at is not None and read_stamp(step.stamp) is None:
            raise YarnsmError(
                f"{step.file}:{step.line} has no time that can be read, so only a report at the "
                "log's end can be made"
            )
        return not self._is_later(step)

    def _is_later(self, record: Transition | Detail) -> bool:
        return self.at is not None and is_after(record.stamp, self.at, self._zone)

    def _zone_shown_by(self, application: str) -> tzinfo | None:
        """Log times have no zone, but a summary gives some of the same moments in milliseconds."""
        summary = self.fields(application, "summary", ever=True)
        steps = [s for life in self.ledger.histories.get(application, ()) for s in life.steps]
        zones = {
            zone_of(step.stamp, integer(summary.get(_SELF_DATING[step.target])))
            for step in steps
            if step.machine == "app" and step.target in _SELF_DATING
        } - {None}
        return zones.pop() if len(zones) == 1 else None  # summer time may have begun meanwhile
