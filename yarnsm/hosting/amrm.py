"""An application master's side of the protocol (Hadoop's AMRMClient)."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Protocol

from attrs import define, evolve

from yarnsm import protocol as p
from yarnsm.hosting import errors
from yarnsm.hosting.config.profiles import ResourceProfiles
from yarnsm.records import (
    ANY,
    ApplicationAttemptId,
    Container,
    ContainerId,
    ContainerUpdateType,
    ExecutionType,
    ExecutionTypeRequest,
    FinalApplicationStatus,
    Resource,
    ResourceRequest,
    record,
)

# After these the ResourceManager has certainly not acted on the call.
_REFUSALS = (
    errors.InvalidResourceRequestError,
    errors.InvalidResourceBlacklistRequestError,
    errors.InvalidContainerReleaseError,
    errors.RejectedError,
    errors.LimitError,
)


class MasterProtocol(Protocol):
    """`ResourceManager.master`, or a network stub in front of one."""

    def register_application_master(
        self, request: p.RegisterApplicationMasterRequest, attempt_id: ApplicationAttemptId
    ) -> p.RegisterApplicationMasterResponse: ...

    def allocate(
        self, request: p.AllocateRequest, attempt_id: ApplicationAttemptId
    ) -> p.AllocateResponse: ...

    def finish_application_master(
        self, request: p.FinishApplicationMasterRequest, attempt_id: ApplicationAttemptId
    ) -> p.FinishApplicationMasterResponse: ...


@record
class ContainerRequest:
    """With a `profile`, `capability` holds overrides. With no `relax_locality`, only the named
    hosts and racks will do."""

    capability: Resource = Resource()
    count: int = 1
    hosts: Sequence[str] = ()
    racks: Sequence[str] = ()
    priority: int = 1
    relax_locality: bool = True
    label: str | None = None
    profile: str | None = None
    execution_type: ExecutionType = ExecutionType.GUARANTEED


@define
class _Wanted:
    id: int
    size: Resource
    count: int = 0
    changed: bool = True
    ever_sent: bool = False


class AMRMClient:
    """Keeps the asks, so that it can send them again after a restart of the ResourceManager.

    Unlike Hadoop's client it counts a request down as its containers arrive. Any call that fails
    may be made again. After a restart, point `service` at the new ResourceManager's face.
    """

    def __init__(self, service: MasterProtocol, attempt_id: ApplicationAttemptId) -> None:
        self.service = service
        self.attempt_id = attempt_id
        self.available_resources: Resource | None = None
        self.node_count: int | None = None
        self.profiles = ResourceProfiles()
        self._lock = threading.RLock()
        self._registration: p.RegisterApplicationMasterRequest | None = None
        self._response_id = 0
        self._ids = count(1)
        self._wanted: dict[ContainerRequest, _Wanted] = {}
        self._releases: dict[ContainerId, bool] = {}
        self._blacklist: dict[str, bool] = {}
        self._unsent_blacklist: dict[str, bool] = {}
        self._updates: list[p.UpdateContainerRequest] = []
        self._in_flight: p.AllocateRequest | None = None
        self._inherited: list[Container] = []

    def register(
        self, host: str = "", port: int = 0, tracking_url: str = ""
    ) -> p.RegisterApplicationMasterResponse:
        with self._lock:
            self._registration = p.RegisterApplicationMasterRequest(host, port, tracking_url)
            return self._register(self._registration)

    def add_request(self, request: ContainerRequest) -> int:
        """Returns the `allocation_request_id` that its containers will carry."""
        if request.count < 1:
            raise ValueError(f"a request's count must be at least 1, not {request.count}")
        if not (request.relax_locality or request.hosts or request.racks):
            raise ValueError("a request that may not relax its locality must name a host or rack")
        with self._lock:
            size, key = request.capability, evolve(request, count=1)
            if request.profile is not None:
                size = self.profiles.resolve(request.profile, size)
            if key not in self._wanted:
                self._wanted[key] = _Wanted(next(self._ids), size)
            wanted = self._wanted[key]
            wanted.count, wanted.changed = wanted.count + request.count, True
            return wanted.id

    def remove_request(self, request: ContainerRequest) -> None:
        """Containers that were already on their way still arrive; release those."""
        with self._lock:
            if wanted := self._wanted.get(evolve(request, count=1)):
                wanted.count, wanted.changed = max(wanted.count - request.count, 0), True

    @property
    def outstanding(self) -> int:
        """How many containers are still wanted."""
        with self._lock:
            return sum(wanted.count for wanted in self._wanted.values())

    def release(self, container_id: ContainerId) -> None:
        with self._lock:
            self._releases[container_id] = False

    def update_blacklist(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        with self._lock:
            changes = {**dict.fromkeys(add, True), **dict.fromkeys(remove, False)}
            self._blacklist |= changes
            self._unsent_blacklist |= changes

    def update_container(
        self, container: Container, kind: ContainerUpdateType, capability: Resource | None = None
    ) -> None:
        with self._lock:
            version = container.version or 0
            self._updates.append(p.UpdateContainerRequest(container.id, version, kind, capability))

    def allocate(self, progress: float = 0.0) -> p.AllocateResponse:
        """The heartbeat: sends what has changed, and brings new and completed containers."""
        with self._lock:
            try:
                return self._allocate(progress)
            except errors.ApplicationMasterNotRegisteredError:
                self._register_again()
                return self._allocate(progress)

    def unregister(
        self,
        status: FinalApplicationStatus = FinalApplicationStatus.SUCCEEDED,
        diagnostics: str = "",
        tracking_url: str = "",
    ) -> bool:
        """True once the ending is stored. If not, the store is slow: call again."""
        request = p.FinishApplicationMasterRequest(status, diagnostics, tracking_url)

        def finish() -> bool:
            answer = self.service.finish_application_master(request, self.attempt_id)
            return bool(answer.is_unregistered)

        with self._lock:
            try:
                return finish() or finish()  # the first answer is always "not yet"
            except errors.ApplicationMasterNotRegisteredError:
                self._register_again()
                return finish() or finish()

    def _register(
        self, request: p.RegisterApplicationMasterRequest
    ) -> p.RegisterApplicationMasterResponse:
        response = self.service.register_application_master(request, self.attempt_id)
        self._response_id = 0
        self.profiles = ResourceProfiles(response.resource_profiles)
        return response

    def _register_again(self) -> None:
        if self._registration is None:
            raise errors.ApplicationMasterNotRegisteredError("call register() first")
        # Before the call, since the ResourceManager may act on it and its answer be lost.
        self._in_flight, self._response_id = None, 0
        self._resend_everything()
        survivors = self._register(self._registration).containers_from_previous_attempts
        self._inherited += (each for each in survivors if each.id.attempt_id != self.attempt_id)

    def _resend_everything(self) -> None:
        for wanted in self._wanted.values():
            wanted.changed = True
        self._releases = dict.fromkeys(self._releases, False)
        self._unsent_blacklist = dict(self._blacklist)

    def _allocate(self, progress: float) -> p.AllocateResponse:
        # A call whose answer was lost is repeated as it was, since it may get the cached answer.
        request = self._in_flight = self._in_flight or self._next_request(progress)
        try:
            response = self.service.allocate(request, self.attempt_id)
        except _REFUSALS:
            self._in_flight = None
            self._resend_everything()
            raise
        self._in_flight, self._response_id = None, response.response_id or 0
        self.available_resources, self.node_count = response.limit, response.num_cluster_nodes
        self._count_down(request, response)
        inherited, self._inherited = self._inherited, []
        inherited += response.containers_from_previous_attempts
        return evolve(response, containers_from_previous_attempts=inherited)

    def _next_request(self, progress: float) -> p.AllocateRequest:
        asks: list[ResourceRequest] = []
        for request, wanted in self._wanted.items():
            if wanted.changed and (wanted.count or wanted.ever_sent):
                asks += _resource_requests(request, wanted)
            wanted.changed = False
        releases = [released for released, sent in self._releases.items() if not sent]
        self._releases |= dict.fromkeys(releases, True)
        changes, self._unsent_blacklist = self._unsent_blacklist, {}
        updates, self._updates = self._updates, []
        blacklist = p.ResourceBlacklistRequest(
            [place for place, listed in changes.items() if listed],
            [place for place, listed in changes.items() if not listed],
        )
        return p.AllocateRequest(
            self._response_id, progress, asks, releases, blacklist if changes else None, updates
        )

    def _count_down(self, request: p.AllocateRequest, response: p.AllocateResponse) -> None:
        by_id = {wanted.id: wanted for wanted in self._wanted.values()}
        restated = {ask.allocation_request_id for ask in request.ask}
        for each in by_id.values():
            each.ever_sent |= each.id in restated
        for granted in response.allocated_containers:
            if wanted := by_id.get(granted.allocation_request_id or 0):
                wanted.count = max(wanted.count - 1, 0)
                # The count that was just sent did not know of this one.
                wanted.changed |= wanted.id in restated
        for status in response.completed_container_statuses:
            if status.container_id is not None:
                self._releases.pop(status.container_id, None)
        self._wanted = {key: w for key, w in self._wanted.items() if w.count or w.changed}


def _resource_requests(request: ContainerRequest, wanted: _Wanted) -> Iterator[ResourceRequest]:
    anywhere = ResourceRequest(
        priority=request.priority,
        resource_name=ANY,
        capability=wanted.size,
        num_containers=wanted.count,
        relax_locality=request.relax_locality,
        node_label_expression=request.label,
        execution_type_request=ExecutionTypeRequest(request.execution_type),
        allocation_request_id=wanted.id,
    )
    yield anywhere
    for place in (*request.hosts, *request.racks):
        yield evolve(anywhere, resource_name=place, relax_locality=True, node_label_expression=None)
