"""The client by which an application master registers, allocates and unregisters."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, Protocol

from attrs import evolve

from yarnsm import protocol as p
from yarnsm.hosting import errors
from yarnsm.hosting.amrm.outbox import Outbox
from yarnsm.hosting.amrm.requests import (
    ContainerRequest,
    PendingRequest,
    check,
    is_constrained,
    places_of,
    resource_requests,
    scheduling_request,
)
from yarnsm.hosting.arguments import default_rack
from yarnsm.hosting.config.profiles import ResourceProfiles
from yarnsm.hosting.rm.master import MasterService
from yarnsm.records import (
    ANY,
    ApplicationAttemptId,
    Container,
    ContainerId,
    ContainerUpdateType,
    FinalApplicationStatus,
    Resource,
    ResourceRequest,
)
from yarnsm.records.checks import checked
from yarnsm.records.errors import RecordError
from yarnsm.records.rules import require_unicode

# After these the ResourceManager has certainly not acted on the call.
_REFUSALS = (
    errors.InvalidResourceRequestError,
    errors.InvalidResourceBlacklistRequestError,
    errors.InvalidContainerReleaseError,
    errors.RejectedError,
    errors.LimitError,
    RecordError,
)


class MasterProtocol(Protocol):
    """The service that an AMRMClient calls: `ResourceManager.master`, or a network stub of it."""

    def register_application_master(
        self, request: p.RegisterApplicationMasterRequest, attempt_id: ApplicationAttemptId
    ) -> p.RegisterApplicationMasterResponse:
        """Register the attempt's master."""

    def allocate(
        self, request: p.AllocateRequest, attempt_id: ApplicationAttemptId
    ) -> p.AllocateResponse:
        """Take a master's heartbeat, and return its new and completed containers."""

    def finish_application_master(
        self, request: p.FinishApplicationMasterRequest, attempt_id: ApplicationAttemptId
    ) -> p.FinishApplicationMasterResponse:
        """Unregister the attempt's master, with its final status."""


class AMRMClient:
    """An application master's client, which repeats its asks after the ResourceManager restarts.

    Unlike Hadoop's client it counts a request down as its containers arrive. An `allocate` or
    `unregister` that fails may be made again. After a restart, point `service` at the new one.
    `rack_of` gives a host's rack; by default as the ResourceManager has it, if that is in reach.
    """

    def __init__(
        self,
        service: MasterProtocol,
        attempt_id: ApplicationAttemptId,
        *,
        rack_of: Callable[[str], str] | None = None,
    ) -> None:
        known = service.rack_of if isinstance(service, MasterService) else default_rack
        self._rack_of = rack_of or known
        self.service = service
        self.attempt_id = attempt_id
        self.available_resources: Resource | None = None
        self.node_count: int | None = None
        self.profiles = ResourceProfiles()
        self._lock = threading.RLock()
        self._registration: p.RegisterApplicationMasterRequest | None = None
        self._response_id = 0
        self._ids = count(1)
        self._by_request: dict[ContainerRequest, list[PendingRequest]] = {}
        self._asks = Outbox[int, PendingRequest]()
        self._releases = Outbox[ContainerId, None]()
        self._blacklist = Outbox[str, bool]()
        self._updates = Outbox[ContainerId, p.UpdateContainerRequest]()
        self._outboxes: Sequence[Outbox[Any, Any]]
        self._outboxes = self._asks, self._releases, self._blacklist, self._updates
        self._in_flight: p.AllocateRequest | None = None
        self._abandoned_id: int | None = None
        self._inherited: list[Container] = []
        self._held: set[ContainerId] = set()

    @checked
    def register(
        self, host: str = "", port: int = 0, tracking_url: str = ""
    ) -> p.RegisterApplicationMasterResponse:
        """Register the master, and return the ResourceManager's response."""
        with self._lock:
            self._registration = p.RegisterApplicationMasterRequest(host, port, tracking_url)
            response = self._register(self._registration)
            self._start_over()
            return response

    @checked
    def add_request(self, request: ContainerRequest) -> int:
        """Ask for containers, and return the `allocation_request_id` that they will carry."""
        check(request)
        with self._lock:
            size, key = request.capability, evolve(request, count=1)
            if request.profile is not None:
                self._registered()  # the profiles come with the answer
                size = self.profiles.resolve(request.profile, size)
            alike = self._by_request.setdefault(key, [])
            if not alike or alike[-1].times_sent:
                alike.append(PendingRequest(next(self._ids), key, size))
            ask = alike[-1]
            ask.count += request.count
            self._asks.put(ask.id, ask)
            return ask.id

    @checked
    def remove_request(self, request: ContainerRequest) -> None:
        """Withdraw a request. Containers already on their way still arrive; release those."""
        check(request)
        with self._lock:
            alike, left = self._by_request.get(evolve(request, count=1), []), request.count
            while alike and left:
                left -= self._reduce(ask := alike[-1], left)
                self._asks.put(ask.id, ask)

    @property
    def outstanding(self) -> int:
        """How many containers are still wanted."""
        with self._lock:
            return sum(ask.count for ask in self._asks.standing.values())

    @checked
    def release(self, container_id: ContainerId) -> None:
        """Give a container back, at the next `allocate`."""
        with self._lock:
            self._releases.put(container_id, None)

    def update_blacklist(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        """Add hosts or racks to the blacklist, or remove them, at the next `allocate`."""
        if isinstance(add, str) or isinstance(remove, str):
            raise TypeError("expected a list of hosts or racks, not a single string")
        changes = {**dict.fromkeys(add, True), **dict.fromkeys(remove, False)}
        if not all(isinstance(place, str) for place in changes):
            raise TypeError("expected the names of hosts or racks")
        for place in changes:
            require_unicode(place)
        if changes.get(ANY):
            raise errors.InvalidResourceBlacklistRequestError(f"Cannot add {ANY} to the blacklist!")
        with self._lock:
            for place, listed in changes.items():
                self._blacklist.put(place, listed)

    @checked
    def update_container(
        self, container: Container, kind: ContainerUpdateType, capability: Resource | None = None
    ) -> None:
        """Ask to change a container's size or execution type, at the next `allocate`."""
        update = p.UpdateContainerRequest(container.id, container.version or 0, kind, capability)
        with self._lock:
            self._updates.put(container.id, update)

    def allocate(self, progress: float = 0.0) -> p.AllocateResponse:
        """Send a heartbeat with what has changed, and return new and completed containers."""
        with self._lock:
            try:
                return self._allocate(progress)
            except errors.ApplicationMasterNotRegisteredError:
                self._register_again()
                return self._allocate(progress)

    @checked
    def unregister(
        self,
        status: FinalApplicationStatus = FinalApplicationStatus.SUCCEEDED,
        diagnostics: str = "",
        tracking_url: str = "",
    ) -> bool:
        """Unregister, and return whether the final state is stored. If not, call again."""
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

    def _registered(self) -> p.RegisterApplicationMasterRequest:
        if self._registration is None:
            raise errors.ApplicationMasterNotRegisteredError("call register() first")
        return self._registration

    def _register(
        self, request: p.RegisterApplicationMasterRequest
    ) -> p.RegisterApplicationMasterResponse:
        response = self.service.register_application_master(request, self.attempt_id)
        self.profiles = ResourceProfiles(response.resource_profiles or None)
        self._held.update(each.id for each in response.containers_from_previous_attempts)
        return response

    def _register_again(self) -> None:
        if self._in_flight:
            self._abandoned_id = self._in_flight.response_id
        self._start_over()  # first, since the ResourceManager may act and its answer be lost
        survivors = self._register(self._registered()).containers_from_previous_attempts
        self._inherited += (each for each in survivors if each.id.attempt_id != self.attempt_id)

    def _start_over(self) -> None:
        self._in_flight, self._response_id = None, 0
        for outbox in self._outboxes:
            outbox.unsent = dict(outbox.standing)

    def _reduce(self, ask: PendingRequest, most: int) -> int:
        taken = min(ask.count, most)
        ask.count -= taken
        if taken and not ask.count:
            self._by_request[ask.request].remove(ask)
            if not self._by_request[ask.request]:
                del self._by_request[ask.request]
        return taken

    def _allocate(self, progress: float) -> p.AllocateResponse:
        # A call whose answer was lost is repeated as it was, since it may get the cached answer.
        request = self._in_flight = self._in_flight or self._next_request(progress)
        try:
            response = self.service.allocate(request, self.attempt_id)
        except _REFUSALS as refusal:
            self._take_back(refusal)
            raise
        self._in_flight, self._response_id = None, response.response_id or 0
        self.available_resources, self.node_count = response.limit, response.num_cluster_nodes
        self._count_down(response.allocated_containers)
        self._settle(response)
        inherited, self._inherited = self._inherited, []
        inherited += response.containers_from_previous_attempts
        return evolve(response, containers_from_previous_attempts=inherited)

    def _next_request(self, progress: float) -> p.AllocateRequest:
        progress, asks = float(progress), list[ResourceRequest]()
        constrained: list[p.SchedulingRequest] = []
        if self._response_id == self._abandoned_id:
            # A late copy of the call that met the restart may be answered in this one's place.
            self._abandoned_id = None
            for outbox in self._outboxes:
                outbox.in_flight = {}
            return p.AllocateRequest(self._response_id, progress)
        for ask in self._asks.send().values():
            if is_constrained(ask.request) and (ask.count or ask.times_sent):
                constrained.append(scheduling_request(ask))
            elif ask.count or ask.times_sent:
                asks += resource_requests(ask, self._rack_of)
            ask.times_sent += 1
        changes = self._blacklist.send()
        blacklist = p.ResourceBlacklistRequest(
            [place for place, listed in changes.items() if listed],
            [place for place, listed in changes.items() if not listed],
        )
        releases, updates = list(self._releases.send()), list(self._updates.send().values())
        return p.AllocateRequest(
            self._response_id,
            progress,
            asks,
            releases,
            blacklist if changes else None,
            updates,
            constrained,
        )

    def _take_back(self, refusal: Exception) -> None:
        self._in_flight = None
        for ask in self._asks.in_flight.values():
            ask.times_sent -= 1
        for outbox in self._outboxes:
            outbox.unsent = outbox.in_flight | outbox.unsent
        if isinstance(refusal, errors.InvalidContainerReleaseError):  # the caller can't undo these
            for released in self._releases.in_flight:
                if released.attempt_id != self.attempt_id:
                    self._releases.drop(released)

    def _count_down(self, granted: Sequence[Container]) -> None:
        asks, touched = self._asks, dict(self._asks.in_flight)
        for each in granted:
            if ask := asks.standing.get(each.allocation_request_id or 0):
                self._reduce(touched.setdefault(ask.id, ask), 1)
                # The count just sent did not know of this one; nor do the places that missed out.
                if ask.id in asks.in_flight or (places_of(ask.request) and not ask.count):
                    asks.put(ask.id, ask)
        for ask in touched.values():
            if not ask.count and ask.id not in asks.unsent:
                asks.drop(ask.id)

    def _settle(self, response: p.AllocateResponse) -> None:
        """Forget what need never be sent again."""
        arrived = *response.allocated_containers, *response.containers_from_previous_attempts
        self._held.update(each.id for each in arrived)
        for status in response.completed_container_statuses:
            if status.container_id is not None:
                self._held.discard(status.container_id)
                self._releases.drop(status.container_id)
                self._updates.drop(status.container_id)
        for released in self._releases.in_flight.keys() - self._held:
            self._releases.drop(released)
        for place, listed in self._blacklist.in_flight.items():
            if not listed and place not in self._blacklist.unsent:
                self._blacklist.drop(place)
        for rejected in response.rejected_scheduling_requests:
            if ask := self._asks.standing.get(rejected.request.allocationRequestId):
                self._reduce(ask, ask.count)
                self._asks.drop(ask.id)
        refused = (error.update_request for error in response.update_errors)
        done = [each.container.id for each in response.updated_containers]
        for answered in (*done, *(each.container_id for each in refused if each)):
            if answered not in self._updates.unsent:
                self._updates.drop(answered)
