"""The whole cluster, judged once the logs have been read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from attrs import evolve

from yarnsm.replay import consistency
from yarnsm.replay.cases import Case
from yarnsm.replay.causes import Nodes, Story, application_cause, failed_containers, node_cause
from yarnsm.replay.ids import owner_of
from yarnsm.replay.options import Options
from yarnsm.replay.records import Transition
from yarnsm.replay.result import Application, Cause, Failures, Finding, Stuck
from yarnsm.replay.times import parse_time


class Verdict:
    def __init__(
        self, applications: Iterable[Application], cases: Mapping[str, Case], options: Options
    ) -> None:
        self._applications = {application.id: application for application in applications}
        self._cases = cases
        self._selection = options.selection
        self._everything = not options.selection
        self._stuck_after = options.stuck_after
        self._causes: dict[str, Cause] = {}
        self._judged = False

    def applications(self) -> tuple[Application, ...]:
        """Those selected, each with its cause."""
        self._judge()
        return tuple(
            evolve(application, cause=self._causes[id]) if id in self._causes else application
            for id, application in self._applications.items()
            if self.selects(id)
        )

    def failures(self) -> tuple[Failures, ...]:
        self._judge()
        groups = defaultdict(list)
        for id, cause in self._causes.items():
            groups[cause.kind].append(id)
        ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
        # An application makes a better example than a node or a container.
        ordered = (
            (kind, sorted(ids, key=lambda id: (id not in self._applications, id)))
            for kind, ids in ranked
        )
        return tuple(Failures(kind, tuple(ids), self._causes[ids[0]]) for kind, ids in ordered)

    def stuck(self) -> tuple[Stuck, ...]:
        found = (
            entry
            for id, case in self._cases.items()
            for entry in consistency.stuck(case, self._applications.get(id), self._stuck_after)
            if self.selects(entry.id)
        )
        return tuple(sorted(found, key=lambda entry: (-entry.seconds, entry.id)))

    def outlived(self) -> Iterator[Finding]:
        for id, case in self._cases.items():
            yield from consistency.outlived(case, self._applications.get(id))

    def selects(self, id: str) -> bool:
        if self._everything:
            return True
        owner = owner_of(id)
        application = self._applications.get(owner)
        return self._selection.has(id, application) and self._selection.overlaps(*self._span(owner))

    def shows(self, finding: Finding) -> bool:
        """A finding about no entity may be about any, so only its time can rule it out."""
        return self._passes(finding.id, finding.time)

    def exports(self, step: Transition) -> bool:
        return self._everything or self._passes(step.id, parse_time(step.stamp))

    def _passes(self, id: str | None, time: datetime | None) -> bool:
        if id and not self._selection.has(id, self._applications.get(owner_of(id))):
            return False
        return self._selection.overlaps(time, time)

    def _span(self, owner: str) -> tuple[datetime | None, datetime | None]:
        """From its first line to its end, or to the last that was heard of its daemon."""
        application = self._applications.get(owner)
        if application and application.finish_time:
            return application.start_time, application.finish_time
        lives = case.lives if (case := self._cases.get(owner)) else []
        starts = [parse_time(life.steps[0].stamp) for life in lives]
        ends = [parse_time(life.uptime.last_heard) for life in lives if life.uptime]
        return min(filter(None, starts), default=None), max(filter(None, ends), default=None)

    def _judge(self) -> None:
        if self._judged:
            return
        self._judged, nodes = True, Nodes(self._cases)
        for id, application in self._applications.items():
            if application.cause and self.selects(id):
                self._causes[id] = application.cause
        for id, case in self._cases.items():
            if self.selects(id):
                self._causes.update(self._causes_in(Story(case, nodes)))

    def _causes_in(self, story: Story) -> Iterator[tuple[str, Cause]]:
        """Containers are listed only where their application has no cause to stand for them."""
        application = self._applications.get(story.id)
        cause = None
        if application:
            cause = application_cause(story, application, self._stuck_after)
        elif story.lives("node", story.id):
            cause = node_cause(story)
        yield from [(story.id, cause)] if cause else failed_containers(story)
