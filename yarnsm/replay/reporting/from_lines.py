"""Reports from daemon logs and bare logs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from yarnsm.errors import YarnsmError
from yarnsm.records import ApplicationAttemptId, ApplicationId, ContainerId, NodeId
from yarnsm.replay.ids import owner_of
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import Options
from yarnsm.replay.printable import printable
from yarnsm.replay.reporting import applications, containers, nodes
from yarnsm.replay.reporting.request import Answer, Report, Request, application_of, parse_id
from yarnsm.replay.reporting.story import Story
from yarnsm.replay.rules import either
from yarnsm.replay.run import read_logs

_MACHINES = {
    ApplicationId: "app",
    ApplicationAttemptId: "attempt",
    ContainerId: "container",
    NodeId: "node",
}
_MOST_SUGGESTIONS = 5
_MOST_DOUBTS = 5


class _Wanted:
    """Picks the entity and what bears on it, and notes the ids that may have been meant."""

    def __init__(self, request: Request) -> None:
        self.id = request.text
        self.application = owner_of(self.id) if application_of(request.id) else None
        self.similar: dict[str, None] = {}
        self._fragment = request.id.host if isinstance(request.id, NodeId) else self.id
        self._fragment = self._fragment.removeprefix("job_")

    def __call__(self, id: str) -> bool:
        if id == self.id:
            return True
        if self._fragment in id and len(self.similar) < _MOST_SUGGESTIONS:
            self.similar[owner_of(id) if self._fragment in owner_of(id) else id] = None
        return owner_of(id) == self.application and not id.startswith("container_")


def from_lines(request: Request, paths: Sequence[str]) -> Answer:
    wanted = _Wanted(request)
    options = Options(machine=request.machine, charts=request.charts, keep=wanted)
    ledger = read_logs(paths, options)
    story = Story(ledger, wanted.application, request.at)
    if (report := _build(request, story)) is None:
        if not any(entry.checked_against for entry in ledger.inputs):
            raise YarnsmError(ledger.why_nothing())
        raise YarnsmError(_why_not(request, story, wanted))
    return Answer(report, list(_doubts(ledger, wanted.id))[:_MOST_DOUBTS])


def _build(request: Request, story: Story) -> Report | None:
    id = request.text
    lives = (life for life in story.ledger.histories.get(id, ()) if life.steps)
    match _MACHINES.get(type(request.id)) or next((life.steps[0].machine for life in lives), "app"):
        case "app":
            return applications.application_report(story, id)
        case "attempt":
            return applications.attempt_report(story, id)
        case "node":
            return nodes.node_report(story, id)
        case "container" | "nm-container":
            report = None if request.status else containers.container_report(story, id)
            return report or containers.container_status(story, id)
    return None


def _why_not(request: Request, story: Story, wanted: _Wanted) -> str:
    id = printable(wanted.id)
    steps = [step for life in story.ledger.histories.get(wanted.id, ()) for step in life.steps]
    if own := [step for step in steps if step.machine != "nm-app"]:
        return f"{id} did not exist yet at that time; these logs first show it at {own[0].stamp}"
    if steps:
        return f"only a NodeManager's log has {id}; its report needs the ResourceManager's"
    if wanted.similar:
        return f"{id} is not in these logs; did you mean {printable(either(wanted.similar))}?"
    try:
        parse_id(wanted.id)
    except YarnsmError as error:
        return f"nothing in these logs has that id, and {error}"
    return f"{id} is not in these logs" + (" by that time" if request.at else "")


def _doubts(ledger: Ledger, id: str) -> Iterator[str]:
    for finding in (*ledger.findings, *ledger.applications.cut_offs()):
        if finding.kind == "damaged-file" or (finding.id == id and finding.severity != "note"):
            yield f"{finding.file}:{finding.line}: {finding.message}"
