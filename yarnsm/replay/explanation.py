"""One entity's cause and timeline."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from attrs import evolve

from yarnsm._text import in_words
from yarnsm.errors import YarnsmError
from yarnsm.releases import MACHINES
from yarnsm.replay import causes
from yarnsm.replay.causes import Story
from yarnsm.replay.ids import attempt_of, owner_of
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import STUCK_AFTER, Options
from yarnsm.replay.result import Application, Cause, Explanation, Step
from yarnsm.replay.run import read_logs
from yarnsm.replay.timeline import clock_errors, timeline
from yarnsm.replay.wanted import Wanted

_NO_ID = Cause(
    kind=causes.UNKNOWN,
    summary="These diagnostics name no id, so they may be about anything.",
    advice="Paste the lines above them too, or fetch the ResourceManager's log.",
)


def explain(
    id: object,
    *paths: str | os.PathLike[str],
    hadoop: str | None = None,
    machine: str | None = None,
    view: str | None = None,
    charts: Iterable[object] = (),
    jobs: int | None = None,
    stuck_after: float = STUCK_AFTER,
) -> Explanation:
    """Say why an application, attempt, container or node ended or hung.

    A unique part of its id will do. The other arguments are those of `replay`.

    Raises YarnsmError if the logs hold no such entity, or several.
    """
    options = Options(
        hadoop=hadoop, machine=machine, view=view, charts=charts, jobs=jobs, stuck_after=stuck_after
    )
    return explain_with(str(id), paths, options)


def explain_with(id: str, paths: Iterable[str | os.PathLike[str]], options: Options) -> Explanation:
    wanted = Wanted(id)
    ledger = read_logs(paths, evolve(options, keep=wanted.keeps))
    ids = {*ledger.cases, *ledger.histories, *ledger.details, *ledger.entities}
    ids.update(application.id for application in ledger.applications.results())
    ids.update(refusal.id for refusal in ledger.refusals.values() if refusal.id)
    ids.update(causes.mentioned(ledger.cases.values()))
    ids.update([owner_of(id) for id in ids])
    if not ids and ledger.refusals:
        first, *others = causes.unnamed_events(ledger.refusals.values())
        return Explanation(id=wanted.text, state=None, cause=first, notes=(*others,), timeline=())
    if not ids and ledger.unnamed:
        cause = causes.unnamed_cause(ledger.unnamed)
        return Explanation(id=wanted.text, state=None, cause=cause, notes=(_NO_ID,), timeline=())
    if not ids:
        raise YarnsmError(ledger.why_nothing())
    return explanation_of(wanted.among(ids), ledger)


def explanation_of(id: str, ledger: Ledger) -> Explanation:
    """For an id whose application the ledger has kept."""
    if entity := ledger.entities.get(id):
        return _outside_yarn(entity, ledger)
    story = Story(ledger.cases.of(id), causes.Nodes(ledger.cases))
    application = ledger.applications.get(story.id) or causes.hearsay(story)
    refusing = (refusal.id for refusal in ledger.refusals.values() if refusal.id)
    parts = {id, *(part for part in (*story.ids(""), *refusing) if _is_part(part, id))}
    lives = [life for part in sorted(parts) for m in MACHINES for life in story.lives(m, part)]
    steps = timeline(lives, ledger.details)

    cause, notes = _cause(id, story, application, ledger.options.stuck_after)
    refused = list(causes.invalid_events(ledger.refusals.values(), parts, lives))
    if refused and (cause is None or cause.kind == causes.UNKNOWN):
        cause = causes.after_invalid_event(cause, refused.pop(0))
    is_application = id == story.id and _machine_of(id, story) == "app"
    places = {(line.file, line.line) for note in refused for line in note.evidence}
    return Explanation(
        id=id,
        state=application.state if is_application else _state(id, story),
        final_status=application.final_status if is_application else None,
        cause=cause,
        notes=(
            *(n for n in notes if not (cause and _tells_of(cause, n))),
            *refused,
            *_clock_notes(steps),
        ),
        timeline=steps,
        findings=tuple(
            finding
            for finding in ledger.all_findings(ledger.verdict())
            if finding.id in parts or finding.kind == "damaged-file"
            if finding.kind != "cut-off" and (finding.file, finding.line) not in places
        ),
        inputs=tuple(ledger.inputs),
    )


def _outside_yarn(entity: Application, ledger: Ledger) -> Explanation:
    """Explain a plain job, or an entity of a user's own machine."""
    findings = ledger.all_findings(ledger.verdict())
    own = [finding for finding in findings if finding.id == entity.id]
    cause = entity.cause
    if not cause and (error := next((each for each in own if each.severity == "error"), None)):
        advice = f"See why the program wrote line {error.line} of {error.file}, or add that move."
        cause = Cause(kind=error.kind, summary="It broke its machine's rules.", advice=advice)
    return Explanation(
        id=entity.id,
        state=entity.state,
        final_status=entity.final_status,
        cause=cause,
        timeline=timeline(ledger.histories.get(entity.id, ())),
        findings=(*own, *(finding for finding in findings if finding.kind == "damaged-file")),
        inputs=tuple(ledger.inputs),
    )


def _cause(
    id: str, story: Story, application: Application, stuck_after: float
) -> tuple[Cause | None, Iterator[Cause]]:
    match _machine_of(id, story):
        case "node":
            return causes.node_cause(story), causes.node_notes(story)
        case "attempt":
            cause = causes.attempt_cause(story, id)
            if cause is None and [id] == story.ids("appattempt_")[-1:]:
                cause = causes.application_cause(story, application, stuck_after)
            return cause, iter(())
        case "container" | "nm-container":
            cause = causes.master_cause(story, id) or causes.container_cause(story, id, stuck_after)
            return cause, iter(()) if cause else causes.container_notes(story, id)
    return (
        causes.application_cause(story, application, stuck_after),
        causes.application_notes(story, application, stuck_after),
    )


def _machine_of(id: str, story: Story) -> str:
    """By its lives, since a bare log's ids may be anything; else by the look of its id."""
    machine = next((machine for machine in MACHINES if story.lives(machine, id)), None)
    by_look = {"application": "app", "appattempt": "attempt", "container": "container"}
    machine = machine or by_look.get(id.partition("_")[0], "node")
    return "app" if machine == "nm-app" else machine


def _clock_notes(steps: Iterable[Step]) -> Iterator[Cause]:
    for file, error in clock_errors(steps).items():
        seconds = error.total_seconds()
        how = f"{in_words(abs(seconds))} {'ahead of' if seconds > 0 else 'behind'}"
        yield Cause(
            kind="clock-skew",
            summary=f"The clock of {file} is about {how} the ResourceManager's.",
            advice="The timeline's order allows for that, and its times are as written.",
        )


def _tells_of(cause: Cause, note: Cause) -> bool:
    return bool(note.evidence) and set(note.evidence) <= set(cause.evidence)


def _is_part(part: str, whole: str) -> bool:
    return whole in (owner_of(part), attempt_of(part))


def _state(id: str, story: Story) -> str | None:
    """The last state of the ResourceManager's machine, else of the NodeManager's."""
    life = next(filter(None, (story.life(machine, id) for machine in MACHINES)), None)
    return life.steps[-1].target if life else None
