"""Where each application ended up, over all its lives on all ResourceManagers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from sys import intern
from typing import Any

from attrs import define

from yarnsm.machine import Chart
from yarnsm.replay.records import Detail, Start, Transition
from yarnsm.replay.result import Application, Finding
from yarnsm.replay.times import is_before, parse_time

ENDINGS = frozenset({"FINISHED", "FAILED", "KILLED"})
_UNCHANGED = ENDINGS | {"NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING"}
_FINAL_STATUSES = ENDINGS - {"FINISHED"} | {"SUCCEEDED", "UNDEFINED", "ENDED"}
_UNTOLD = None, None, None

# The app chart says the same, and a test holds the two together. It is repeated here because
# building the charts takes longer than checking most logs, and because REMOVING is 2.2's alone.
_PUBLIC: Mapping[str, str | None] = {
    **{state: state for state in _UNCHANGED},
    "FINISHING": "FINISHED",
    **dict.fromkeys(["FINAL_SAVING", "KILLING", "REMOVING"]),
}


def public_states(chart: Chart[Any, Any] | None) -> Mapping[str, str | None]:
    """What each state of an application shows; None is whatever showed before it."""
    if chart is None:
        return _PUBLIC
    own = {str(state): shown and str(shown) for state, shown in chart.public.items()}
    return {**_PUBLIC, **own}


def _shared(text: str | None) -> str | None:
    return text and intern(text)


@define
class _Standing:
    state: str | None = None
    last: Transition | None = None
    cut_by: Start | None = None
    summary_state: str | None = None
    final_status: str | None = None
    started: str | None = None
    finished: str | None = None


class Applications:
    def __init__(self, chart: Chart[Any, Any] | None) -> None:
        self._public = public_states(chart)
        self._standings: dict[str, _Standing] = {}
        self._told: dict[str, tuple[str | None, str | None, str | None]] = {}

    def follow(self, steps: list[Transition]) -> None:
        """Take the newest step of one life, unless another life is known to come after it."""
        step, state = steps[-1], self._shown(steps)
        standing = self._standing(step.id)
        if step.source == "NEW" and step.target == "NEW_SAVING":
            standing.started = step.stamp
        if (last := standing.last) and not (len(steps) > 1 and last is steps[-2]):
            # Two hosts' clocks may differ, so an ending counts for more than a time.
            ends, ended = state in ENDINGS, standing.state in ENDINGS
            if ended and not ends and last.file != step.file:
                return
            if is_before(step.stamp, last.stamp) and (ended or not ends):
                return
        if state not in ENDINGS:
            standing.finished = None
        elif standing.finished is None and step.event != "RECOVER":
            standing.finished = step.stamp
        standing.state, standing.last, standing.cut_by = state, step, None

    def cut_off(self, last: Transition, restart: Start) -> None:
        standing = self._standing(last.id)
        if standing.last is last and standing.state not in ENDINGS:
            standing.cut_by = restart

    def summarise(self, summary: Detail) -> None:
        standing, fields = self._standing(summary.id), dict(summary.fields)
        if fields.get("state") in self._public:
            standing.summary_state = self._public[fields["state"]]
        if fields.get("finalStatus") in _FINAL_STATUSES:
            standing.final_status = intern(fields["finalStatus"])
        self.describe(summary)

    def describe(self, detail: Detail) -> None:
        """Take a line's word for an application's user, queue and name."""
        fields = dict(detail.fields)
        told = self._told.get(detail.id, _UNTOLD)
        user, queue, name = (
            _shared(fields.get("user")),
            _shared(fields.get("queue")),
            fields.get("name"),
        )
        if detail.kind == "summary":  # it has the queue that placement rules and moves led to
            self._told[detail.id] = user or told[0], queue or told[1], name or told[2]
        elif told[2] is None:
            queue = (queue or told[1]) if detail.kind == "accepted" else (told[1] or queue)
            self._told[detail.id] = user or told[0], queue, name

    def settle(self, id: str, state: str | None, final_status: str | None = None) -> None:
        """Take the word of an event log, whose one life of an application is all there is."""
        standing = self._standing(id)
        if state in ENDINGS or standing.state not in ENDINGS:
            standing.state, standing.final_status = state, final_status or standing.final_status

    def get(self, id: str) -> Application | None:
        if (standing := self._standings.get(id)) is None:
            return None
        # Recovering a finished application logs its summary again, but no transition.
        silent = standing.state is None or standing.cut_by is not None
        state = (silent and standing.summary_state) or standing.state
        times = parse_time(standing.started), parse_time(standing.finished)
        return Application(id, state, standing.final_status, *self._told.get(id, _UNTOLD), *times)

    def results(self) -> Iterator[Application]:
        return filter(None, map(self.get, self._standings))

    def cut_offs(self) -> Iterator[Finding]:
        """Known only at the end, since any later line or file may show a recovery."""
        for id, standing in self._standings.items():
            if standing.last and (start := standing.cut_by) and not standing.summary_state:
                yield Finding(
                    kind="cut-off",
                    id=id,
                    file=start.file,
                    line=start.line,
                    message=f"{id} was {standing.last.target} when the ResourceManager "
                    "restarted, and these logs don't show it recovered",
                    time=parse_time(start.stamp),
                )

    def _standing(self, id: str) -> _Standing:
        if id not in self._standings:
            self._standings[id] = _Standing()
        return self._standings[id]

    def _shown(self, steps: list[Transition]) -> str | None:
        for step in reversed(steps):
            for state in (step.target, step.source):
                if state not in self._public:
                    return None
                if shown := self._public[state]:
                    return shown
        return None
