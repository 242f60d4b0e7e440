"""A master's container requests, and their conversion to ResourceRequests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import define, evolve

from yarnsm.records import (
    ANY,
    ExecutionType,
    ExecutionTypeRequest,
    Resource,
    ResourceRequest,
    record,
)


@record
class ContainerRequest:
    """A master's request for `count` containers of one size.

    With a `profile`, `capability` holds overrides. With no `relax_locality`, only the named hosts
    and racks will do.
    """

    capability: Resource = Resource()
    count: int = 1
    hosts: Sequence[str] = ()
    racks: Sequence[str] = ()
    priority: int = 1
    relax_locality: bool = True
    label: str | None = None
    profile: str | None = None
    execution_type: ExecutionType = ExecutionType.GUARANTEED


@define(eq=False)
class PendingRequest:
    """Containers that are asked for under one `allocation_request_id`.

    It grows only until it is sent: a new count would not allow for containers on their way.
    """

    id: int
    request: ContainerRequest
    size: Resource
    count: int = 0
    times_sent: int = 0


def places_of(request: ContainerRequest) -> list[str]:
    return [place for place in dict.fromkeys((*request.hosts, *request.racks)) if place != ANY]


def check(request: ContainerRequest) -> None:
    if request.count < 1:
        raise ValueError(f"a request's count must be at least 1, not {request.count}")
    if not (request.relax_locality or places_of(request)):
        raise ValueError("a request that may not relax its locality must name a host or rack")


def resource_requests(ask: PendingRequest) -> Iterator[ResourceRequest]:
    request = ask.request
    anywhere = ResourceRequest(
        priority=request.priority,
        resource_name=ANY,
        # Its size may no longer be allowed, and that must not stop it from being withdrawn.
        capability=ask.size if ask.count else Resource(),
        num_containers=ask.count,
        relax_locality=request.relax_locality,
        node_label_expression=request.label,
        execution_type_request=ExecutionTypeRequest(request.execution_type),
        allocation_request_id=ask.id,
    )
    yield anywhere
    for place in places_of(request):
        yield evolve(anywhere, resource_name=place, relax_locality=True, node_label_expression=None)
