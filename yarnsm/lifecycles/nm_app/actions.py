"""The actions of the application's table on one node."""

from __future__ import annotations

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.nm_app import events
from yarnsm.lifecycles.nm_app.entity import NMApp
from yarnsm.lifecycles.nm_app.events import NMAppEvent
from yarnsm.lifecycles.nm_container import events as to_container
from yarnsm.records import ExitStatus

_TOO_LATE = ExitStatus.KILLED_AFTER_APP_COMPLETION.value


def start_logs(app: NMApp, event: events.InitApplication, ctx: Context) -> None:
    ctx.ask(
        app, effects.StartLogHandling(app.id, reply=events.ApplicationLogHandlingInited(app.id))
    )


def prepare(app: NMApp, event: NMAppEvent, ctx: Context) -> None:
    ctx.ask(app, effects.PrepareApplication(app.id, reply=events.ApplicationInited(app.id)))


def hold_container(app: NMApp, event: events.InitContainer, ctx: Context) -> None:
    app.containers[event.container_id] = None


def start_held(app: NMApp, event: events.ApplicationInited, ctx: Context) -> None:
    for container_id in app.containers:
        ctx.send(to_container.InitContainer(container_id))


def start_container(app: NMApp, event: events.InitContainer, ctx: Context) -> None:
    hold_container(app, event, ctx)
    ctx.send(to_container.InitContainer(event.container_id))


def refuse_container(app: NMApp, event: events.InitContainer, ctx: Context) -> None:
    hold_container(app, event, ctx)
    reason = "Application no longer running.\n"
    ctx.send(to_container.KillContainer(event.container_id, reason, _TOO_LATE))


def drop_container(app: NMApp, event: events.ApplicationContainerFinished, ctx: Context) -> None:
    app.containers.pop(event.container_id, None)


def kill_containers(app: NMApp, event: events.FinishApplication, ctx: Context) -> None:
    reason = f"Container killed on application-finish event: {event.diagnostics}"
    for container_id in app.containers:
        ctx.send(to_container.KillContainer(container_id, reason, _TOO_LATE))


def clean_up(app: NMApp, event: NMAppEvent, ctx: Context) -> None:
    app.containers.clear()
    cleaned = events.ApplicationResourcesCleanedup(app.id)
    ctx.ask(app, effects.CleanUpApplication(app.id, reply=cleaned))


def finish_logs(app: NMApp, event: events.ApplicationResourcesCleanedup, ctx: Context) -> None:
    finished = events.ApplicationLogHandlingFinished(app.id)
    ctx.ask(app, effects.FinishLogHandling(app.id, reply=finished))


def retire(app: NMApp, event: NMAppEvent, ctx: Context) -> None:
    app.retired = True
