"""The actions of the container's table on its node, from localization to cleaning up."""

from __future__ import annotations

from yarnsm.lifecycles import diagnostics, effects
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Timer
from yarnsm.lifecycles.nm_app import events as to_app
from yarnsm.lifecycles.nm_container import events, guards, updates
from yarnsm.lifecycles.nm_container.entity import NMContainer, Recovered, RecoveredStatus, State
from yarnsm.lifecycles.nm_container.events import NMContainerEvent
from yarnsm.records import ExitStatus

Exit = events.ContainerExitedWithFailure | events.ContainerKilledOnRequest

_UNLAUNCHED = "Container is killed before being launched.\n"


def localize(container: NMContainer, event: events.InitContainer, ctx: Context) -> None:
    updates.fetch(container, container.current.pending, ctx)


def note_resource(container: NMContainer, event: events.ResourceLocalized, ctx: Context) -> None:
    for version in (container.current, container.upcoming):
        if version is not None and version.pending.pop(event.link, None) is not None:
            container.localized[event.link] = event.location


def finish_localizing(
    container: NMContainer, event: events.ResourceLocalized, ctx: Context
) -> None:
    note_resource(container, event, ctx)
    schedule(container, event, ctx)


def refuse_resources(container: NMContainer, event: events.InitContainer, ctx: Context) -> None:
    links = ", ".join(guards.pathless(container.current))
    add_diagnostics(container, f"Failed to parse resource-request: no path for {links}\n", ctx)
    _clean_up(container, ctx)


def fail_localizing(container: NMContainer, event: events.ResourceFailed, ctx: Context) -> None:
    add_diagnostics(container, event.diagnostics + "\n", ctx)
    _clean_up(container, ctx)


def note_lost_resource(container: NMContainer, event: events.ResourceFailed, ctx: Context) -> None:
    container.current.pending.pop(event.link, None)
    add_diagnostics(container, event.diagnostics, ctx)


def schedule(container: NMContainer, event: NMContainerEvent, ctx: Context) -> None:
    status, context = container.recovered.status, container.current.launch_context
    paused = status == RecoveredStatus.PAUSED
    reply = (events.RecoverPausedContainer if paused else events.ContainerLaunched)(container.id)
    recovering = paused or status == RecoveredStatus.LAUNCHED
    ctx.ask(container, effects.LaunchProcess(container.id, context, recovering, reply=reply))


def note_launch(container: NMContainer, event: NMContainerEvent, ctx: Context) -> None:
    killed, container.recovered = container.recovered.killed, Recovered()
    if killed:
        add_diagnostics(container, "Container recovered as killed.\n", ctx)
        stop_process(container, event, ctx)


def note_diagnostics(
    container: NMContainer, event: events.UpdateDiagnosticsMsg, ctx: Context
) -> None:
    add_diagnostics(container, event.diagnostics + "\n", ctx)


def take_token(container: NMContainer, event: events.UpdateContainerToken, ctx: Context) -> None:
    container.allocation = event.allocation


def resize(container: NMContainer, event: events.UpdateContainerToken, ctx: Context) -> None:
    take_token(container, event, ctx)
    ctx.emit(effects.ResizeProcess(container.id, event.allocation))


def pause(container: NMContainer, event: events.PauseContainer, ctx: Context) -> None:
    container.upcoming = None
    add_diagnostics(container, event.diagnostics + "\n", ctx)
    ctx.ask(
        container, effects.PauseProcess(container.id, reply=events.ContainerPaused(container.id))
    )


def resume(container: NMContainer, event: events.ResumeContainer, ctx: Context) -> None:
    add_diagnostics(container, event.diagnostics + "\n", ctx)
    resumed = events.ContainerResumed(container.id)
    ctx.ask(container, effects.ResumeProcess(container.id, reply=resumed))


def succeed(container: NMContainer, event: events.ContainerExitedWithSuccess, ctx: Context) -> None:
    container.exit_status = 0
    _clean_up_after_exit(container, ctx)


def fail(container: NMContainer, event: Exit, ctx: Context) -> None:
    container.exit_status = event.exit_status
    _note_exit_text(container, event, ctx)
    _clean_up_after_exit(container, ctx)


def fail_on_signal(container: NMContainer, event: Exit, ctx: Context) -> None:
    fail(container, event, ctx)
    add_diagnostics(container, "Killed by external signal\n", ctx)


def note_failed_run(container: NMContainer, event: Exit, ctx: Context) -> None:
    container.exit_status = event.exit_status
    if event.diagnostics is not None and container.retries.enabled:
        add_diagnostics(container, "Diagnostic message from attempt : \n", ctx)
    _note_exit_text(container, event, ctx)


def give_up(container: NMContainer, event: Exit, ctx: Context) -> None:
    note_failed_run(container, event, ctx)
    fail(container, event, ctx)  # so the text stands twice, as it does in Hadoop


def retry(container: NMContainer, event: Exit, ctx: Context) -> None:
    note_failed_run(container, event, ctx)
    container.retries.note_restart(ctx.now)
    wait = max(container.retries.context.retry_interval or 0, ctx.settings.minimum_retry_interval)
    ctx.emit(effects.StartTimer(container.id, Timer.RELAUNCH, wait, updates.Relaunch(container.id)))


def kill(container: NMContainer, event: events.KillContainer, ctx: Context) -> None:
    _note_kill(container, event, ctx)
    stop_process(container, event, ctx)


def kill_localizing(container: NMContainer, event: events.KillContainer, ctx: Context) -> None:
    _note_kill(container, event, ctx)
    add_diagnostics(container, _UNLAUNCHED, ctx)
    _clean_up(container, ctx)


def kill_new(container: NMContainer, event: events.KillContainer, ctx: Context) -> None:
    if container.recovered.status != RecoveredStatus.COMPLETED:
        _note_kill(container, event, ctx)
        add_diagnostics(container, _UNLAUNCHED, ctx)
    finish(container, event, ctx)


def stop_process(container: NMContainer, event: NMContainerEvent, ctx: Context) -> None:
    if container.state is State.RELAUNCHING:
        ctx.emit(effects.StopTimer(container.id, Timer.RELAUNCH))
    killed = events.ContainerKilledOnRequest(container.id)
    ctx.ask(container, effects.StopProcess(container.id, reply=killed))


def note_killed(container: NMContainer, event: Exit, ctx: Context) -> None:
    if container.exit_status == ExitStatus.INVALID:  # else the kill's reason stands
        container.exit_status = event.exit_status
    _note_exit_text(container, event, ctx)
    _clean_up(container, ctx)


def finish(container: NMContainer, event: NMContainerEvent, ctx: Context) -> None:
    ctx.send(to_app.ApplicationContainerFinished(container.id.application_id, container.id))
    ctx.emit(effects.ContainerDone(container.id, container.exit_status))


def add_diagnostics(container: NMContainer, text: str, ctx: Context) -> None:
    time = diagnostics.local_time(ctx.now, ctx.settings.utc_offset_minutes)
    stamped = f"[{time:%Y-%m-%d %H:%M:%S}.{ctx.now % 1000:03}]{text}"
    limit = ctx.settings.container_diagnostics_limit
    container.diagnostics = diagnostics.tail(container.diagnostics + stamped, limit)


def _note_kill(container: NMContainer, event: events.KillContainer, ctx: Context) -> None:
    container.exit_status = event.exit_status
    add_diagnostics(container, event.diagnostics + "\n", ctx)


def _note_exit_text(container: NMContainer, event: Exit, ctx: Context) -> None:
    if event.diagnostics is not None:
        add_diagnostics(container, event.diagnostics + "\n", ctx)


def _clean_up_after_exit(container: NMContainer, ctx: Context) -> None:
    if container.state is not State.KILLING:  # its children may have outlived it
        ctx.emit(effects.StopProcess(container.id))
    _clean_up(container, ctx)


def _clean_up(container: NMContainer, ctx: Context) -> None:
    cleaned = events.ContainerResourcesCleanedup(container.id)
    ctx.ask(container, effects.CleanUpContainer(container.id, reply=cleaned))
