"""The actions of the application's table."""

from __future__ import annotations

from attrs import evolve

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.app import events, updates
from yarnsm.lifecycles.app.entity import App, State
from yarnsm.lifecycles.app.events import AppEvent
from yarnsm.lifecycles.attempt import events as to_attempt
from yarnsm.lifecycles.attempt.entity import Attempt
from yarnsm.lifecycles.container import events as to_container
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.diagnostics import BoundedText
from yarnsm.lifecycles.effects import Timer
from yarnsm.lifecycles.node import events as to_node
from yarnsm.records import (
    ApplicationAttemptId,
    ApplicationTimeoutType,
    YarnApplicationAttemptState,
    YarnApplicationState,
)

FinalEvent = (
    events.Kill
    | events.AppRejected
    | events.AppSaveFailed
    | events.AttemptFinished
    | events.AttemptFailed
    | events.AttemptKilled
)


def save_new(app: App, event: AppEvent, ctx: Context) -> None:
    lifetime = app.context.application_timeouts.get(ApplicationTimeoutType.LIFETIME, 0)
    if lifetime > 0:
        app.deadline = app.submit_time + lifetime * 1000
    updates.watch_lifetime(app, ctx)
    ctx.ask(app, effects.SaveApplication(app.id, app.to_stored(), reply=events.AppNewSaved(app.id)))


def add_to_scheduler(app: App, event: AppEvent, ctx: Context) -> None:
    ctx.ask(app, effects.AddApplication(app.id, reply=events.AppAccepted(app.id)))


def start_attempt(app: App, event: AppEvent, ctx: Context) -> None:
    number = app.current_attempt.id.attempt_id + 1 if app.current_attempt else 1
    ctx.send(to_attempt.Start(_add_attempt(app, number, ctx).id))


def retry(app: App, event: events.AttemptFailed, ctx: Context) -> None:
    _delete_expired_attempts(app, ctx)
    # The old master may have died before it acted on these.
    app.completions += app.unacknowledged_completions
    app.unacknowledged_completions.clear()
    start_attempt(app, event, ctx)


def kill_attempt(app: App, event: events.Kill, ctx: Context) -> None:
    if app.current_attempt is not None:
        ctx.send(to_attempt.Kill(app.current_attempt.id, event.diagnostics))
    else:  # a derived row passed over `start_attempt`
        ctx.send(events.AttemptKilled(app.id, event.diagnostics))


def note_launch(app: App, event: events.AttemptLaunched, ctx: Context) -> None:
    if not app.launch_time:
        app.launch_time = ctx.now
        updates.resave(app, ctx)


def note_node(app: App, event: events.NodeUpdate, ctx: Context) -> None:
    app.node_updates[event.node_id] = event.update


def note_running(app: App, event: events.AppRunningOnNode, ctx: Context) -> None:
    app.ran_nodes[event.node_id] = None
    if not event.only_acquired:
        app.log_aggregation.expect(event.node_id)


def clean_up_node(app: App, event: events.AppRunningOnNode, ctx: Context) -> None:
    ctx.send(to_node.CleanupApp(event.node_id, app.id))


def save_ending(app: App, event: FinalEvent, ctx: Context) -> None:
    _save_final_state(app, event.diagnostics, ctx)


def save_finishing(app: App, event: events.AttemptUnregistered, ctx: Context) -> None:
    _save_final_state(app, "", ctx)


def save_failure(app: App, event: events.AttemptFailed, ctx: Context) -> None:
    _delete_expired_attempts(app, ctx)
    _save_final_state(app, _failure_text(app, event.diagnostics, ctx), ctx)


def note_finish(app: App, event: events.AttemptFinished, ctx: Context) -> None:
    app.closing_diagnostics = event.diagnostics


def show_finished(app: App, event: events.AppUpdateSaved, ctx: Context) -> None:
    app.finish_time = app.stored_finish_time
    _stop_lifetime(app, ctx)


def end_as_saved(app: App, event: events.AppUpdateSaved, ctx: Context) -> None:
    _end(app, app.closing_diagnostics, ctx)


def end(app: App, event: FinalEvent, ctx: Context) -> None:
    _end(app, event.diagnostics, ctx)


def recover_ended(app: App, event: events.Recover, ctx: Context) -> None:
    _restore(app, event, ctx)
    _end(app, "", ctx)


def recover_running(app: App, event: events.Recover, ctx: Context) -> None:
    ctx.emit(effects.AddApplication(app.id))
    _restore(app, event, ctx)
    updates.watch_lifetime(app, ctx)


def recover_submitted(app: App, event: events.Recover, ctx: Context) -> None:
    _restore(app, event, ctx)
    updates.watch_lifetime(app, ctx)
    add_to_scheduler(app, event, ctx)


def _add_attempt(app: App, number: int, ctx: Context) -> Attempt:
    attempt = Attempt(
        id=ApplicationAttemptId(app.id, number),
        app=app,
        proxied_tracking_url=ctx.settings.proxy_url(app.id),
        own_diagnostics=BoundedText(ctx.settings.diagnostics_limit_kc * 1024),
    )
    ctx.add(attempt)
    app.attempts[attempt.id] = app.current_attempt = attempt
    return attempt


def _delete_expired_attempts(app: App, ctx: Context) -> None:
    """Delete the stored attempts that no longer count, as a validity interval allows any number."""
    newest = app.current_attempt.id.attempt_id if app.current_attempt else 0
    while newest - app.first_stored_attempt >= app.max_attempts > 1:
        oldest = app.attempts.get(ApplicationAttemptId(app.id, app.first_stored_attempt))
        if oldest is None or not oldest.failure_expired(ctx.now):
            break
        app.first_stored_attempt += 1
        ctx.emit(effects.DeleteAttempt(oldest.id))


def _failure_text(app: App, cause: str, ctx: Context) -> str:
    if app.unmanaged:
        return f"Unmanaged application {app.id} failed due to {cause}. Failing the application."
    text = f"Application {app.id} failed {app.max_attempts} times"
    if (interval := app.context.attempt_failures_validity_interval or 0) > 0:
        text += f" in previous {interval} milliseconds"
    if (cap := ctx.settings.attempts_cap) != app.max_attempts:
        text += f" (global limit ={cap}; local limit is ={app.max_attempts})"
    return f"{text} due to {cause}. Failing the application."


def _save_final_state(app: App, diagnostics: str, ctx: Context) -> None:
    app.closing_diagnostics = diagnostics
    app.stored_finish_time = ctx.now
    state = State.FINISHED if app.bound_for is State.FINISHING else app.bound_for
    stored = app.to_stored(YarnApplicationState(str(state)), diagnostics)
    ctx.ask(app, effects.SaveApplication(app.id, stored, reply=events.AppUpdateSaved(app.id)))


def _stop_lifetime(app: App, ctx: Context) -> None:
    if app.deadline is not None:
        ctx.emit(effects.StopTimer(app.id, Timer.LIFETIME))


def _end(app: App, diagnostics: str, ctx: Context) -> None:
    app.own_diagnostics += diagnostics
    app.finish_time = app.stored_finish_time or ctx.now
    _stop_lifetime(app, ctx)
    for node_id in app.ran_nodes:
        ctx.send(to_node.CleanupApp(node_id, app.id))
    for container_id in app.containers:  # kept for a retry that did not come
        ctx.send(to_container.Kill(container_id, to_container.APPLICATION_COMPLETED))
    if app.recovered_ending is None:
        ctx.emit(effects.RemoveApplication(app.id))
    if app.log_aggregation.enabled:
        wait, time_out = ctx.settings.log_aggregation_timeout, updates.TimeOutLogAggregation(app.id)
        ctx.emit(effects.StartTimer(app.id, Timer.LOG_AGGREGATION, wait, time_out))
    ctx.completed_apps.append(app.id)
    if len(ctx.completed_apps) > ctx.settings.max_completed_applications:
        ctx.send(updates.Evict(ctx.completed_apps.popleft()))


def _restore(app: App, event: events.Recover, ctx: Context) -> None:
    stored = event.stored
    app.submit_time, app.start_time = stored.submit_time, stored.start_time
    app.launch_time, app.stored_finish_time = stored.launch_time, stored.finish_time
    app.own_diagnostics, app.deadline = stored.diagnostics, stored.deadline
    app.recovered_ending = stored.state
    attempts = sorted(event.attempts, key=lambda attempt: attempt.id)
    for attempt in attempts:
        if attempt.state is None and attempt is not attempts[-1]:  # another followed it
            attempt = evolve(attempt, state=YarnApplicationAttemptState.FAILED)
        ctx.send(to_attempt.Recover(_add_attempt(app, attempt.id.attempt_id, ctx).id, attempt))
    if attempts:
        app.first_stored_attempt = attempts[0].id.attempt_id
