"""A busy cluster, played against a ResourceManager through its three public faces.

Every node is full, and asks are waiting. In each of the cluster's seconds some containers end,
every master calls allocate once (it hears of completions, asks for as many again, and starts what
it is granted), and every node sends a heartbeat that lists its containers. Nothing sleeps.
tests/hadoop's Benchmark.java plays the same calls against Hadoop.

To profile it: python -m cProfile -s tottime -m benchmarks.cluster [SECONDS [NODES [PER_SECOND]]]
"""

from __future__ import annotations

import logging
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from attrs import define, field, frozen

from benchmarks.errors import check
from yarnsm import ResourceManager
from yarnsm import protocol as p
from yarnsm.hosting import Scheduler
from yarnsm.records import (
    ANY,
    ApplicationAttemptId,
    ContainerState,
    ContainerStatus,
    FinalApplicationStatus,
    NodeHealthStatus,
    NodeId,
    NodeStatus,
    Resource,
    ResourceRequest,
)

TASK = Resource(1024, 1)
_HEALTHY = NodeHealthStatus(True, "", 0)


@frozen
class Shape:
    nodes: int = 1000
    per_second: int = 1000
    """How many containers end each second. The nodes take turns."""
    slots: int = 10
    """How many containers fill a node."""
    services: int = 10
    """Applications that replace each container that ends, for ever."""
    jobs: int = 0
    """Applications that run their share of the cluster once, and then give way to another."""
    queues: tuple[str, ...] = ("default",)
    """Applications go to each in turn."""
    backlog: int = 2
    """How many seconds' worth of containers the masters want, beyond what the cluster holds."""

    @property
    def share(self) -> int:
        """How many containers each master wants."""
        wanted = self.nodes * self.slots + self.backlog * self.per_second
        return wanted // (self.services + self.jobs)


@define
class _Node:
    id: NodeId
    response_id: int | None = 0
    running: deque[ContainerStatus] = field(factory=deque)
    ended: list[ContainerStatus] = field(factory=list)


@define
class _Master:
    id: ApplicationAttemptId
    is_service: bool
    to_ask_for: int
    response_id: int | None = 0
    completed: int = 0


class BusyCluster:
    """Making one registers the nodes and the masters."""

    def __init__(self, rm: ResourceManager, shape: Shape) -> None:
        self.rm, self.shape = rm, shape
        self.started = self.completed = self.finished_jobs = 0
        ids = [NodeId(f"worker{n}", 8041) for n in range(shape.nodes)]
        self._nodes = {id: self._register(id) for id in ids}
        self._turns = cycle(self._nodes.values())
        self._queues = cycle(shape.queues)
        kinds = [True] * shape.services + [False] * shape.jobs
        self._masters = [self._submit(is_service) for is_service in kinds]

    def fill(self) -> None:
        self._exchange()  # ask and allocate
        self._exchange()  # acquire and run

    def run(self, seconds: int) -> int:
        """Play this many of the cluster's seconds, and return how many containers completed."""
        before = self.completed
        for _ in range(seconds):
            self._end_containers()
            self._exchange()
        return self.completed - before

    def live(self) -> int:
        """How many containers hold resources, by the ResourceManager's count."""
        now = self.rm.metrics().current
        return sum(now.get(("container", s), 0) for s in ("ALLOCATED", "ACQUIRED", "RUNNING"))

    def verify(self) -> None:
        """The ResourceManager must have seen all that the masters and the nodes did."""
        metrics = self.rm.metrics()
        seen = {state: n for (kind, state), n in metrics.entered.items() if kind == "container"}
        check("invalid events", dict(metrics.invalid_events), {})
        check("containers acquired", seen.get("ACQUIRED"), self.started)
        check("containers run", seen.get("RUNNING"), self.started)
        running = sum(len(node.running) for node in self._nodes.values())
        check("containers completed", seen.get("COMPLETED", 0), self.started - running)
        check("jobs finished", metrics.entered.get(("app", "FINISHED"), 0), self.finished_jobs)

    def _register(self, id: NodeId) -> _Node:
        request = p.RegisterNodeManagerRequest(id, TASK * self.shape.slots, 8042)
        self.rm.tracker.register_node_manager(request)
        return _Node(id)

    def _submit(self, is_service: bool) -> _Master:
        app = self.rm.submit("benchmark", queue=next(self._queues), unmanaged_am=True)
        id = ApplicationAttemptId(app, 1)
        self.rm.master.register_application_master(p.RegisterApplicationMasterRequest(), id)
        return _Master(id, is_service, self.shape.share)

    def _end_containers(self) -> None:
        for node in islice(self._turns, self.shape.per_second):
            if node.running:
                id = node.running.popleft().container_id
                node.ended.append(ContainerStatus(id, ContainerState.C_COMPLETE, None, 0, ""))

    def _exchange(self) -> None:
        for index, master in enumerate(self._masters):
            self._allocate(master)
            if not master.is_service and master.completed == self.shape.share:
                self._finish(master)
                self._masters[index] = self._submit(is_service=False)
        for node in self._nodes.values():
            self._heartbeat(node)

    def _allocate(self, master: _Master) -> None:
        # An id of its own makes an ask add to the earlier ones, where it would replace them.
        ask = ResourceRequest(
            1, ANY, TASK, master.to_ask_for, True, allocation_request_id=master.response_id
        )
        request = p.AllocateRequest(
            response_id=master.response_id, progress=0.5, ask=[ask] if master.to_ask_for else []
        )
        response = self.rm.master.allocate(request, master.id)
        for granted in response.allocated_containers:
            status = ContainerStatus(granted.id, ContainerState.C_RUNNING, None, -1000, "")
            self._nodes[granted.node_id].running.append(status)
        completed = len(response.completed_container_statuses)
        master.response_id = response.response_id
        master.to_ask_for = completed if master.is_service else 0
        master.completed += completed
        self.started += len(response.allocated_containers)
        self.completed += completed

    def _finish(self, master: _Master) -> None:
        request = p.FinishApplicationMasterRequest(FinalApplicationStatus.SUCCEEDED)
        self.rm.master.finish_application_master(request, master.id)
        self.finished_jobs += 1

    def _heartbeat(self, node: _Node) -> None:
        status = NodeStatus(node.id, node.response_id, (*node.running, *node.ended), _HEALTHY)
        response = self.rm.tracker.node_heartbeat(p.NodeHeartbeatRequest(status))
        node.response_id = response.response_id
        node.ended.clear()


@contextmanager
def logging_to_a_file() -> Iterator[Path]:
    """Log at INFO in Hadoop's layout, through an ordinary FileHandler."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "resourcemanager.log")
        logger, handler = logging.getLogger("yarnsm"), logging.FileHandler(path, "w", "utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        level = logger.level
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            yield path
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)
            handler.close()


def check_log(path: Path, completed: int, shape: Shape) -> None:
    """The log must show all that masters heard of, and the last second's, which they will next."""
    with path.open("rb") as log:
        logged = sum(line.endswith(b"from RUNNING to COMPLETED\n") for line in log)
    check("completions in the log", logged, completed + shape.per_second)


@contextmanager
def busy_cluster(shape: Shape, scheduler: Scheduler | None = None) -> Iterator[BusyCluster]:
    """A full cluster in its steady state, on a ResourceManager with every other default."""
    with logging_to_a_file() as log, ResourceManager(scheduler=scheduler) as rm:
        cluster = BusyCluster(rm, shape)
        cluster.fill()
        cluster.run(2)  # until masters hear of completions
        yield cluster
        cluster.verify()
        check_log(log, cluster.completed, shape)


def main(seconds: int = 20, nodes: int = 1000, per_second: int = 1000) -> None:
    with busy_cluster(Shape(nodes, per_second)) as cluster:
        started = time.process_time()
        completed = cluster.run(seconds)
        spent = time.process_time() - started
    print(f"{completed:,} containers in {spent:.2f} s of CPU: {completed / spent:,.0f} a second")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
