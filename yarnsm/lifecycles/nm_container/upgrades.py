"""Re-initialisation: fetch the new version's resources, stop the process, and start it anew."""

from __future__ import annotations

from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.nm_container import actions, events, guards, updates
from yarnsm.lifecycles.nm_container.actions import add_diagnostics
from yarnsm.lifecycles.nm_container.entity import NMContainer
from yarnsm.lifecycles.nm_container.events import NMContainerEvent
from yarnsm.lifecycles.nm_container.retries import Retries


def begin(container: NMContainer, event: events.ReinitializeContainer, ctx: Context) -> None:
    if event.launch_context is None:
        add_diagnostics(container, "Container will be Restarted.\n", ctx)
    else:
        add_diagnostics(container, "Container will be Re-initialized.\n", ctx)
        container.previous = None if event.auto_commit else container.current
    _prepare(container, event, ctx)


def refuse(container: NMContainer, event: events.ReinitializeContainer, ctx: Context) -> None:
    links = ", ".join(guards.pathless(guards.version_for(container, event)))
    add_diagnostics(container, f"Error re-initializing due to[no path for {links}]", ctx)


def roll_back(container: NMContainer, event: events.RollbackReinit, ctx: Context) -> None:
    add_diagnostics(container, "Container upgrade will be Rolled-back.\n", ctx)
    _prepare(container, event, ctx)
    container.previous = None


def refuse_rollback(container: NMContainer, event: events.RollbackReinit, ctx: Context) -> None:
    add_diagnostics(container, "Error re-initializing due to[nothing to roll back to]", ctx)


def undo_failed(container: NMContainer, event: actions.Exit, ctx: Context) -> None:
    actions.note_failed_run(container, event, ctx)
    add_diagnostics(container, "Container Re-init Auto Rolled-Back.", ctx)
    container.upcoming, container.previous = container.previous, None
    switch(container, event, ctx)


def stop_old(container: NMContainer, event: events.ResourceLocalized, ctx: Context) -> None:
    actions.note_resource(container, event, ctx)
    actions.stop_process(container, event, ctx)


def abort(container: NMContainer, event: events.ResourceFailed, ctx: Context) -> None:
    container.current.pending.pop(event.link, None)
    container.upcoming = container.previous = None
    add_diagnostics(container, f"Container aborting re-initialization.. {event.diagnostics}", ctx)


def switch(container: NMContainer, event: NMContainerEvent, ctx: Context) -> None:
    container.current, container.upcoming = container.upcoming or container.current, None
    container.retries = Retries.under(container.current.launch_context.container_retry_context)
    container.attributes = {}
    actions.schedule(container, event, ctx)


def _prepare(container: NMContainer, event: NMContainerEvent, ctx: Context) -> None:
    container.upcoming = guards.version_for(container, event)
    if container.upcoming.pending:
        updates.fetch(container, container.upcoming.pending, ctx)
    else:
        actions.stop_process(container, event, ctx)
