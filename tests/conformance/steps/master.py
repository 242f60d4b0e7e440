"""Calls of ApplicationMasterProtocol."""

from tests.conformance.script import Call, verb
from tests.conformance.steps import values
from tests.conformance.steps.ids import attempt_name, container_id
from yarnsm import wire


def _call(method, attempt, request):
    return Call("master", {"method": method, "caller": attempt_name(attempt)}, request)


@verb
def register(attempt, *, url="http://host1:4040/jobs"):
    request = wire.RegisterApplicationMasterRequestProto(
        host="host1", rpc_port=7077, tracking_url=url
    )
    return _call("registerApplicationMaster", attempt, request)


@verb
def allocate(
    attempt, *, ask=None, memory=1024, release=(), progress=0, url=None, avoid=(), resize=(), skew=0
):
    """`skew` is added to the response id that is due. `resize` is id, version, type and memory."""
    request = wire.AllocateRequestProto(
        response_id=skew,
        progress=float(progress),
        tracking_url=url,
        release=map(container_id, release),
    )
    if ask is not None:
        request.ask.add(
            priority=values.priority(1),
            resource_name="*",
            capability=values.resource(memory),
            num_containers=ask,
        )
    if avoid:
        request.blacklist_request.blacklist_additions.extend(avoid)
    if resize:
        container, version, update_type, size = resize
        request.update_requests.add(
            container_id=container_id(container),
            container_version=version,
            update_type=f"{update_type}_RESOURCE",
            capability=values.resource(size),
        )
    return _call("allocate", attempt, request)


@verb
def unregister(attempt, status="SUCCEEDED", *, why="", url=""):
    request = wire.FinishApplicationMasterRequestProto(
        final_application_status=f"APP_{status}", diagnostics=why, tracking_url=url
    )
    return _call("finishApplicationMaster", attempt, request)
