"""What a NodeManager stores, and how it takes up its work again after a restart."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import Any

from attrs import evolve

from yarnsm.hosting.errors import StoreError
from yarnsm.hosting.nm.applications import Application
from yarnsm.hosting.nm.executor import ProcessExecutor
from yarnsm.hosting.nm.run import LOST
from yarnsm.hosting.nm.runner import Runner
from yarnsm.hosting.nm.state import StateFile
from yarnsm.lifecycles import nm_app, nm_container
from yarnsm.lifecycles.nm_container import NMContainer, Recovered, RecoveredStatus, State
from yarnsm.records import (
    Container,
    ContainerId,
    ContainerLaunchContext,
    ContainerSubState,
    LogAggregationReport,
    NodeId,
    record,
)

_ENDED = ContainerSubState.CSS_COMPLETING, ContainerSubState.CSS_DONE


@record
class _Node:
    id: NodeId
    log_reports: Sequence[LogAggregationReport] = ()


@record
class _Container:
    allocation: Container
    context: ContainerLaunchContext
    recovered: Recovered
    earlier_runs: int = 0
    """How many of its runs have ended and been accounted for."""
    upcoming: ContainerLaunchContext | None = None
    """What it is being upgraded to, once that has been fetched."""
    is_queued: bool = False


@record
class _Mention:
    id: ContainerId


_KINDS = {
    "node": _Node,
    "application": Application,
    "container": _Container,
    "logs": _Mention,  # waiting to be uploaded
    "forgotten": _Mention,  # and never to be started again
}


class Recovery:
    """The runner saves before each step that it can't take back, and the node after each call.

    A crash can come between a start and its save, so the executor is asked whether a run began.
    """

    def __init__(self, path: str | os.PathLike[str], node_id: NodeId) -> None:
        self._file, self._node_id = StateFile(path, _KINDS), node_id
        self.close = self._file.close
        for stored in self._file.rows("node").values():
            if stored.id != node_id:
                self.close()
                raise StoreError(
                    f"{self._file.path}: this is the state of {stored.id}, not {node_id}"
                )

    def save(self, runner: Runner) -> None:
        file, logs = self._file, runner.logs
        containers = runner.containers.values()
        file.put("node", "", _Node(self._node_id, logs.reports if logs else ()))
        file.put_all("application", {str(key): app for key, app in runner.apps.known.items()})
        file.put_all("container", {str(each.id): _stored(each, runner) for each in containers})
        file.put_all("logs", {str(each): _Mention(each) for each in (logs.ended if logs else ())})
        # These are many, and change only at the two ends.
        stored = file.rows("forgotten")
        for each in [*takewhile(lambda c: str(c) not in stored, reversed(runner.forgotten))][::-1]:
            file.put("forgotten", str(each), _Mention(each))
        for name in list(islice(stored, len(stored) - len(runner.forgotten))):
            file.put("forgotten", name, None)
        file.commit()

    def restore(self, runner: Runner, executor: ProcessExecutor) -> None:
        def rows(kind: str) -> list[Any]:
            return list(self._file.rows(kind).values())

        executor.keep_processes()
        for each in rows("forgotten"):
            runner.forget(each.id)
        if runner.logs:
            runner.logs.reports += (report for node in rows("node") for report in node.log_reports)
            runner.logs.ended |= dict.fromkeys(each.id for each in rows("logs"))
        for app in rows("application"):
            runner.add_application(app)
        found = [(each, _adopt(each, runner, executor)) for each in rows("container")]
        adopted = [pair for pair in found if pair[0].allocation.id in runner.running]
        others = [pair for pair in found if pair[0].allocation.id not in runner.running]
        ready = {was.allocation.id for was, now in found if now.status != RecoveredStatus.REQUESTED}
        with runner.taking_back(ready):
            # Those that have processes go first, since they hold their resources already.
            for pair in adopted:
                _create(*pair, runner)
            for stored, _ in adopted:
                _carry_on(stored, runner, executor)
            for pair in others:
                _create(*pair, runner)
        runner.save = lambda: self.save(runner)


def _stored(container: NMContainer, runner: Runner) -> _Container:
    state, previous, upcoming = container.state, container.previous, container.upcoming
    if container.public_state in _ENDED:
        status = RecoveredStatus.COMPLETED
    elif container.id in runner.running:
        is_paused = state in (State.PAUSING, State.PAUSED)
        status = RecoveredStatus.PAUSED if is_paused else RecoveredStatus.LAUNCHED
    else:
        status = RecoveredStatus.REQUESTED if container.current.pending else RecoveredStatus.QUEUED
    recovered = Recovered(
        status,
        state is State.KILLING,
        container.exit_status,
        container.diagnostics,
        container.retries.restart_times,
        previous.launch_context if previous else None,
    )
    return _Container(
        container.allocation,
        container.current.launch_context,
        recovered,
        runner.earlier_runs.get(container.id, 0),
        upcoming.launch_context if upcoming and not upcoming.pending else None,
        container.id in runner.scheduler.waiting or container.id in runner.scheduler.giving_way,
    )


def _adopt(stored: _Container, runner: Runner, executor: ProcessExecutor) -> Recovered:
    """Find a container's processes, and return how far it has got."""
    container_id, recovered = stored.allocation.id, stored.recovered
    runner.earlier_runs[container_id] = stored.earlier_runs
    had_process = recovered.status in (RecoveredStatus.LAUNCHED, RecoveredStatus.PAUSED)
    if recovered.status != RecoveredStatus.COMPLETED:
        if executor.adopt(container_id, stored.earlier_runs):
            runner.running[container_id] = None
            status = recovered.status if had_process else RecoveredStatus.LAUNCHED
            return evolve(recovered, status=status, killed=False)
        if not (had_process or recovered.killed):
            return recovered
    executor.clean_up(container_id)
    if had_process and not recovered.killed:
        note = f"Container exited with a non-zero exit code {LOST}. Its files are gone.\n"
        recovered = evolve(recovered, exit_status=LOST, diagnostics=recovered.diagnostics + note)
    return evolve(recovered, status=RecoveredStatus.COMPLETED)


def _create(stored: _Container, recovered: Recovered, runner: Runner) -> None:
    container_id, send = stored.allocation.id, runner.driver.send
    if recovered.status == RecoveredStatus.QUEUED and stored.context.local_resources:
        # Only by localizing does the engine learn that they are there.
        recovered = evolve(recovered, status=RecoveredStatus.REQUESTED)
    send(nm_container.Create(stored.allocation, stored.context, recovered))
    if container_id.application_id in runner.apps.known:
        send(nm_app.InitContainer(container_id.application_id, container_id))
    else:
        send(nm_container.InitContainer(container_id))


def _carry_on(stored: _Container, runner: Runner, executor: ProcessExecutor) -> None:
    """Repeat whatever the NodeManager was doing to a container's processes."""
    container_id, recovered, send = stored.allocation.id, stored.recovered, runner.driver.send
    if recovered.killed:
        reason = "Container recovered as killed."
        send(nm_container.KillContainer(container_id, reason, recovered.exit_status))
    elif recovered.status == RecoveredStatus.PAUSED:
        executor.pause(container_id)
        if stored.is_queued:
            runner.scheduler.queue_paused(container_id)
    elif stored.upcoming is not None:
        context = None if stored.upcoming == stored.context else stored.upcoming
        send(nm_container.ReinitializeContainer(container_id, context, recovered.previous is None))
    else:
        executor.resume(container_id)
