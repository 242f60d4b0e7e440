"""The actions that end an attempt: they save its outcome, and apply it once that is stored."""

from __future__ import annotations

from attrs import evolve

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.app import events as to_app
from yarnsm.lifecycles.attempt import events
from yarnsm.lifecycles.attempt.actions import restore, url_or_unavailable, watch_master
from yarnsm.lifecycles.attempt.completions import note_master_exit
from yarnsm.lifecycles.attempt.entity import UNAVAILABLE, Attempt, PendingOutcome, State
from yarnsm.lifecycles.attempt.events import AttemptEvent
from yarnsm.lifecycles.attempt.guards import recovered_state
from yarnsm.lifecycles.container import events as to_container
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.diagnostics import BoundedText
from yarnsm.lifecycles.effects import Timer
from yarnsm.records import ExitStatus, YarnApplicationAttemptState

_TOO_EARLY = "Unmanaged AM must register after AM attempt reaches LAUNCHED state."


def save_kill(attempt: Attempt, event: events.Kill, ctx: Context) -> None:
    launched = attempt.state in (State.LAUNCHED, State.RUNNING)
    launching = launched or attempt.state is State.ALLOCATED
    reason = event.diagnostics
    _save(
        attempt,
        PendingOutcome(kill_reason=reason, completes_progress=launched, stops_master=launching),
        ctx,
    )


def save_failure(attempt: Attempt, event: events.Fail | events.LaunchFailed, ctx: Context) -> None:
    _save(attempt, PendingOutcome(event.diagnostics), ctx)


def save_early_registration(attempt: Attempt, event: events.Registered, ctx: Context) -> None:
    _save(attempt, PendingOutcome(_TOO_EARLY), ctx)


def save_expiry(attempt: Attempt, event: events.Expire, ctx: Context) -> None:
    text = f"ApplicationMaster for attempt {attempt.id} timed out"
    _save(attempt, PendingOutcome(text, completes_progress=True, stops_master=True), ctx)


def save_master_exit(attempt: Attempt, event: events.ContainerFinished, ctx: Context) -> None:
    if attempt.state in (State.LAUNCHED, State.RUNNING):  # else its node forgets it with the app
        note_master_exit(attempt, event, ctx)
    status = event.status
    exit_status = ExitStatus.INVALID.value if status.exit_status is None else status.exit_status
    text = (
        f"AM Container for {attempt.id} exited with  exitCode: {exit_status}\n"
        f"Failing this attempt.Diagnostics: {status.diagnostics or ''}"
        "For more detailed output, check the application tracking page: "
        f"{ctx.settings.app_page_url(attempt.app.id)} "
        "Then click on links to logs of each attempt.\n"
    )
    ran = attempt.state is State.RUNNING
    _save(attempt, PendingOutcome(text, exit_status, completes_progress=ran, stops_master=ran), ctx)


def save_unregistration(attempt: Attempt, event: events.Unregistered, ctx: Context) -> None:
    outcome = PendingOutcome(
        event.diagnostics,
        final_status=event.final_status,
        tracking_url=url_or_unavailable(event.tracking_url),
        completes_progress=True,
        stops_master=True,
    )
    _save(attempt, outcome, ctx)
    ctx.send(to_app.AttemptUnregistered(attempt.app.id))


def await_master_exit(attempt: Attempt, event: events.AttemptUpdateSaved, ctx: Context) -> None:
    _apply_outcome(attempt)
    watch_master(attempt, ctx)


def end_as_saved(attempt: Attempt, event: events.AttemptUpdateSaved, ctx: Context) -> None:
    _apply_outcome(attempt)
    _end(attempt, State(str(attempt.bound_for)), ctx)


def finish(attempt: Attempt, event: AttemptEvent, ctx: Context) -> None:
    _end(attempt, State.FINISHED, ctx)


def finish_on_exit(attempt: Attempt, event: events.ContainerFinished, ctx: Context) -> None:
    finish(attempt, event, ctx)
    note_master_exit(attempt, event, ctx)


def recover_ended(attempt: Attempt, event: events.Recover, ctx: Context) -> None:
    restore(attempt, event.stored)
    if event.stored.state is not None:
        attempt.progress = 1.0
    app, state = attempt.app, recovered_state(attempt, event)
    if state and attempt is app.current_attempt and app.recovered_ending is None:
        # The restart came before the application had acted on it.
        ctx.emit(effects.AddAttempt(attempt.id))
        _end(attempt, state, ctx)


def _save(attempt: Attempt, outcome: PendingOutcome, ctx: Context) -> None:
    attempt.ending, attempt.finish_time = outcome, ctx.now
    state = State.FINISHED if attempt.bound_for is State.FINISHING else attempt.bound_for
    attempt.original_tracking_url = ctx.settings.app_page_url(attempt.app.id)
    if state is not State.FINISHED:
        attempt.proxied_tracking_url = attempt.original_tracking_url
    stored = evolve(
        attempt.to_stored(),
        state=YarnApplicationAttemptState(str(state)),
        final_status=outcome.final_status,
        exit_status=outcome.exit_status,
        diagnostics=str(BoundedText(attempt.own_diagnostics.limit) + outcome.diagnostics),
        tracking_url=outcome.tracking_url or attempt.original_tracking_url,
        finish_time=ctx.now,
        resource_seconds=attempt.resource_seconds(ctx.now),
        preempted_resource_seconds=attempt.preempted_resource_seconds,
        allocated_containers=attempt.allocated_containers,
    )
    saved = events.AttemptUpdateSaved(attempt.id)
    ctx.ask(attempt, effects.SaveAttempt(attempt.id, stored, reply=saved))


def _apply_outcome(attempt: Attempt) -> None:
    outcome = attempt.ending
    attempt.own_diagnostics += outcome.diagnostics
    attempt.master_exit_status, attempt.final_status = outcome.exit_status, outcome.final_status
    attempt.original_tracking_url = outcome.tracking_url or attempt.original_tracking_url
    if outcome.completes_progress:
        attempt.progress = 1.0


def _end(attempt: Attempt, state: State, ctx: Context) -> None:
    app = attempt.app
    if state is State.FINISHED:
        ctx.send(to_app.AttemptFinished(app.id, attempt.diagnostics))
    elif state is State.KILLED:
        ctx.send(to_app.AttemptKilled(app.id, attempt.ending.kill_reason))
    else:
        ctx.send(to_app.AttemptFailed(app.id, attempt.diagnostics))
    if state is not State.FINISHED:
        attempt.host, attempt.rpc_port = UNAVAILABLE, -1

    keep = state is State.FAILED and app.keeps_containers and app.may_retry(ctx.now)
    for container in app.containers.values():
        if not (keep and container.running):
            ctx.send(to_container.Kill(container.id, to_container.APPLICATION_COMPLETED))
    ctx.emit(effects.StopTimer(attempt.id, Timer.MASTER))
    ctx.emit(effects.RemoveAttempt(attempt.id))
    if attempt.ending.stops_master and attempt.master_container is not None:
        ctx.emit(effects.StopMaster(attempt.id, attempt.master_container))
