"""The actions by which an attempt starts and runs. Those that end it are in `final_actions`."""

from __future__ import annotations

import math

from attrs import evolve

from yarnsm.lifecycles import effects
from yarnsm.lifecycles.app import events as to_app
from yarnsm.lifecycles.attempt import events
from yarnsm.lifecycles.attempt.entity import UNAVAILABLE, Attempt
from yarnsm.lifecycles.attempt.events import AttemptEvent
from yarnsm.lifecycles.container import events as to_container
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.effects import Timer
from yarnsm.records import ExitStatus, StoredAttempt

_LAUNCHED = "AM container is launched, waiting for AM container to Register with RM"


def add_to_scheduler(attempt: Attempt, event: events.Start, ctx: Context) -> None:
    attempt.start_time = ctx.now
    ctx.ask(attempt, effects.AddAttempt(attempt.id, reply=events.AttemptAdded(attempt.id)))


def request_master(attempt: Attempt, event: events.AttemptAdded, ctx: Context) -> None:
    avoid = tuple(attempt.app.hosts_to_avoid) if ctx.settings.master_blacklisting else ()
    if len(avoid) >= ctx.settings.master_blacklist_limit * ctx.totals.nodes:
        avoid = ()  # so many that the master might never be placed
    ctx.ask(attempt, effects.RequestMaster(attempt.id, attempt.app.master_requests, avoid))


def take_master(attempt: Attempt, event: events.ContainerAllocated, ctx: Context) -> None:
    container = attempt.app.newly_allocated[event.container_id]
    container.is_master = True
    attempt.master_container = container.allocation
    ctx.send(to_container.Acquired(container.id))
    save_new(attempt, event, ctx)


def save_new(attempt: Attempt, event: AttemptEvent, ctx: Context) -> None:
    saved = events.AttemptNewSaved(attempt.id)
    ctx.ask(attempt, effects.SaveAttempt(attempt.id, attempt.to_stored(), reply=saved))


def launch(attempt: Attempt, event: events.AttemptNewSaved, ctx: Context) -> None:
    assert attempt.master_container is not None
    master, spec = attempt.master_container, attempt.app.context.am_container_spec
    ctx.ask(
        attempt, effects.LaunchMaster(attempt.id, master, spec, reply=events.Launched(attempt.id))
    )


def await_registration(attempt: Attempt, event: AttemptEvent, ctx: Context) -> None:
    attempt.launch_note = _LAUNCHED
    ctx.send(to_app.AttemptLaunched(attempt.app.id))
    watch_master(attempt, ctx)


def register_early(attempt: Attempt, event: events.Registered, ctx: Context) -> None:
    """Handle a registration that arrives before the launcher's answer."""
    await_registration(attempt, event, ctx)
    register(attempt, event, ctx)


def register(attempt: Attempt, event: events.Registered, ctx: Context) -> None:
    attempt.host, attempt.rpc_port = event.host, event.rpc_port
    attempt.original_tracking_url = url_or_unavailable(event.tracking_url)
    attempt.launch_note = ""
    ctx.send(to_app.AttemptRegistered(attempt.app.id))
    watch_master(attempt, ctx)


def note_progress(attempt: Attempt, event: events.StatusUpdate, ctx: Context) -> None:
    attempt.progress = 0.0 if math.isnan(event.progress) else min(max(event.progress, 0.0), 1.0)
    if event.tracking_url is not None and event.tracking_url != attempt.original_tracking_url:
        attempt.original_tracking_url = event.tracking_url
        stored = evolve(attempt.to_stored(), tracking_url=event.tracking_url)
        ctx.emit(effects.SaveAttempt(attempt.id, stored))
    watch_master(attempt, ctx)


def recover_running(attempt: Attempt, event: events.Recover, ctx: Context) -> None:
    restore(attempt, event.stored)
    ctx.emit(effects.AddAttempt(attempt.id))
    await_registration(attempt, event, ctx)


def restore(attempt: Attempt, stored: StoredAttempt) -> None:
    attempt.own_diagnostics += "Attempt recovered after RM restart" + stored.diagnostics
    attempt.master_container = stored.master_container
    attempt.master_exit_status = stored.exit_status
    attempt.master_preempted = stored.exit_status == ExitStatus.PREEMPTED
    attempt.original_tracking_url = stored.tracking_url
    attempt.final_status = stored.final_status
    attempt.start_time, attempt.finish_time = stored.start_time, stored.finish_time
    attempt.allocated_containers = stored.allocated_containers
    attempt.spent_resource_seconds.update(stored.resource_seconds)
    attempt.preempted_resource_seconds.update(stored.preempted_resource_seconds)


def watch_master(attempt: Attempt, ctx: Context) -> None:
    expiry = ctx.settings.master_expiry
    ctx.emit(effects.StartTimer(attempt.id, Timer.MASTER, expiry, events.Expire(attempt.id)))


def url_or_unavailable(url: str) -> str:
    return url if url.strip() else UNAVAILABLE
