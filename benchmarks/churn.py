"""Ever-new nodes, users, queues, tags and reservations, with memory late beside memory early."""

from __future__ import annotations

import gc
import sys
from collections import Counter
from collections.abc import Iterable
from types import FunctionType, ModuleType

from benchmarks.cluster import TASK
from benchmarks.errors import check
from benchmarks.figures import Figure, Results
from yarnsm import AMRMClient, ResourceManager, Settings
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import CapacityScheduler, ContainerRequest, Secrets, VirtualClock
from yarnsm.hosting.placement import anti_affinity

SCHEDULERS = "CapacityScheduler", "FifoScheduler"
_ROUND = 2000
"""In milliseconds. A node is lost, and a reservation over, in the round after its own."""
_ENDINGS = "LOST", "SHUTDOWN", "DECOMMISSIONED", "REBOOTED"


def run(quick: bool) -> Results:
    rounds, kept = (100, 3) if quick else (1000, 40)
    yield (
        f"{rounds:,} rounds on a virtual clock, beside an application that never ends. Each has "
        "two new nodes, with their racks and labels, and a new user and tags. With the "
        "CapacityScheduler it also has a new queue, constraint and reservation. The limits on "
        f"what has ended are {kept}. Memory is all that the ResourceManager, its store and that "
        "application's client refer to. It is read after each tenth, and flat means within 5%."
    )
    for name in SCHEDULERS:
        churn, sizes = Churn(name, kept), []
        for _ in range(10):
            churn.run(rounds // 10)
            sizes.append(sum(map(sys.getsizeof, reachable(churn))) / 1e3)
        churn.verify()
        yield Figure(f"{name}: memory after {rounds // 10:,}", sizes[:1], "KB")
        yield Figure(f"{name}: memory after {rounds:,}", sizes[-1:], "KB")
        yield Figure(
            "the most after that / the first", [max(sizes[1:]) / sizes[0]], "x", at_most=1.05
        )


def reachable(root: object) -> Iterable[object]:
    """Return all that an object refers to, less the code and the globals."""
    found, left = {}, [root]
    while left:
        if id(each := left.pop()) in found or isinstance(each, type | ModuleType):
            continue
        found[id(each)] = each
        if isinstance(each, FunctionType):
            left += each.__closure__ or ()
        else:  # the collector passes over keys that are strings
            left += *gc.get_referents(each), *(each if isinstance(each, dict) else ())
    return found.values()


class _Tokens(Secrets):
    def node_token(self, attempt_id: r.ApplicationAttemptId, node_id: r.NodeId) -> r.Token:
        return r.Token(b"", b"", "NMToken", str(node_id))


class Churn:
    def __init__(self, scheduler: str, kept: int) -> None:
        self.rounds, self._granted, self._clock = 0, 0, VirtualClock()
        self._queues = CapacityScheduler(_queues(0)) if scheduler == "CapacityScheduler" else None
        settings = Settings(
            max_completed_applications=kept,
            max_completed_containers=kept,
            max_departed_nodes=kept,
            node_expiry=_ROUND * 3 // 2,
            log_aggregation=True,
        )
        self.rm = ResourceManager(
            settings,
            scheduler=self._queues,
            clock=self._clock,
            secrets=_Tokens(),
            rack_of="/rack-of-{}".format,
        )
        self._response_ids: dict[r.NodeId, int | None] = {}
        self._steady = self._join("steady")
        self._service = self._master(self.rm.submit("service", unmanaged_am=True))

    def run(self, rounds: int) -> None:
        for _ in range(rounds):
            self.rounds = n = self.rounds + 1
            if self._queues:
                self._queues.refresh(properties=_queues(n))
            plain, labelled = self._join(f"plain{n}"), self._join(f"labelled{n}", f"label{n}")
            self._serve(plain, labelled)
            self._run_job(labelled)
            if self._queues:
                self._book()
            self._relabel(plain.host)
            self._leave(plain, _ENDINGS[n % 4])
            self._leave(labelled, _ENDINGS[(n + 1) % 4])
            self._pass_time()

    def verify(self) -> None:
        self._pass_time()
        metrics, rounds = self.rm.metrics(), self.rounds
        entered, booked = Counter(metrics.entered), rounds if self._queues else 0
        check("invalid events", dict(metrics.invalid_events), {})
        check("nodes that left", [entered["node", e] for e in _ENDINGS], [rounds // 2] * 4)
        check("jobs finished", entered["app", "FINISHED"], rounds + booked)
        check("containers granted", self._granted, 4 * rounds + booked)
        check("containers completed", entered["container", "COMPLETED"], self._granted)
        with self.rm.locked() as cluster:
            check("reservations left", dict(cluster.booked("root.plan")), {})
            check("resources in use", cluster.usage().held, r.Resource())

    def _serve(self, plain: r.NodeId, labelled: r.NodeId) -> None:
        """The application that never ends uses each new node, and changes its mind."""
        service, n = self._service, self.rounds
        self._run_task(service, plain, ContainerRequest(TASK, hosts=[plain.host]))
        self._run_task(service, labelled, ContainerRequest(TASK, label=f"label{n}"))
        service.add_request(withdrawn := ContainerRequest(TASK))
        service.update_blacklist(add=[plain.host])
        service.allocate()
        self._beat(plain)
        service.remove_request(withdrawn)
        service.update_blacklist(remove=[plain.host])
        service.allocate()

    def _run_job(self, node: r.NodeId) -> None:
        n, tag = self.rounds, f"tag{self.rounds}"
        app = self.rm.submit(
            f"job{n}",
            f"user{n}",
            queue=f"queue{n}" if self._queues and n % 2 else "default",
            application_tags=[tag],
            application_type=f"type{n}",
            node_label_expression=f"label{n}",
            resource=TASK,
        )
        self._beat(node)
        self._granted += 1
        master, apart = self._master(app), anti_affinity(tag) if self._queues else None
        self._run_task(master, node, ContainerRequest(TASK, tags=[tag], constraint=apart))
        master.unregister()
        self._complete(node, r.ContainerId.of(master.attempt_id, 1))

    def _book(self) -> None:
        """Use a reservation, and then delete it or let it expire."""
        client, now, length = self.rm.client, self._clock.now(), _ROUND * 3 // 2
        stages = r.ReservationRequests([r.ReservationRequest(TASK, 1, 1, length)])
        id = client.get_new_reservation().reservation_id
        definition = r.ReservationDefinition(stages, now, now + length)
        client.submit_reservation(p.ReservationSubmissionRequest("plan", definition, id))
        user = f"booker{self.rounds}"
        app = self.rm.submit("booked", user, queue="plan", reservation_id=id, unmanaged_am=True)
        self._run_task(master := self._master(app), self._steady, ContainerRequest(TASK))
        master.unregister()
        if self.rounds % 2:
            client.delete_reservation(p.ReservationDeleteRequest(id))

    def _relabel(self, host: str) -> None:
        client, label = self.rm.client, f"added{self.rounds}"
        client.add_node_labels([r.NodeLabel(label)])
        client.replace_node_labels({host: label})
        client.remove_node_labels([label])

    def _master(self, app: r.ApplicationId) -> AMRMClient:
        master = AMRMClient(self.rm.master, r.ApplicationAttemptId(app, 1))
        master.register()
        return master

    def _run_task(self, master: AMRMClient, node: r.NodeId, request: ContainerRequest) -> None:
        master.add_request(request)
        master.allocate()
        self._beat(node)
        for granted in master.allocate().allocated_containers:
            self._granted += 1
            self._complete(node, granted.id)
        master.allocate()

    def _complete(self, node: r.NodeId, id: r.ContainerId) -> None:
        self._beat(node, r.ContainerStatus(id, r.ContainerState.C_RUNNING))
        self._beat(node, r.ContainerStatus(id, r.ContainerState.C_COMPLETE, exit_status=0))

    def _join(self, host: str, *labels: str) -> r.NodeId:
        id = r.NodeId(host, 1024 + self.rounds % 60_000)
        request = p.RegisterNodeManagerRequest(
            id,
            TASK * 16,
            node_labels=[r.NodeLabel(name) for name in labels],
            node_attributes=[r.NodeAttribute(r.NodeAttributeKey(host, "nm.yarn.io"), "yes")],
        )
        self.rm.tracker.register_node_manager(request)
        self._response_ids[id] = 0
        return id

    def _beat(self, node: r.NodeId, *containers: r.ContainerStatus) -> None:
        status = r.NodeStatus(node, self._response_ids[node], containers)
        response = self.rm.tracker.node_heartbeat(p.NodeHeartbeatRequest(status))
        self._response_ids[node] = response.response_id

    def _leave(self, node: r.NodeId, ending: str) -> None:
        if ending == "SHUTDOWN":
            self.rm.tracker.unregister_node_manager(p.UnRegisterNodeManagerRequest(node))
        elif ending == "DECOMMISSIONED":
            self.rm.client.refresh_nodes([node.host], graceful=False)
        elif ending == "REBOOTED":
            self._response_ids[node] = 1000
            self._beat(node)
        del self._response_ids[node]

    def _pass_time(self) -> None:
        self._clock.advance(_ROUND)
        self._beat(self._steady)


def _queues(n: int) -> dict[str, object]:
    """Return a configuration with this round's queue and label, and without the last round's."""
    label = f"accessible-node-labels.label{n}.capacity"
    return {
        "root.queues": f"default,plan,queue{n}",
        "root.default.capacity": 25,
        "root.plan.capacity": 50,
        "root.plan.reservable": True,
        f"root.queue{n}.capacity": 25,
        f"root.queue{n - 1}.state": "STOPPED",
        f"root.{label}": 100,
        f"root.default.{label}": 50,
        f"root.queue{n}.{label}": 50,
        "yarn.resourcemanager.scheduler.monitor.enable": True,
    }
