"""Every method that is served, by protocol and name. Each only converts and calls."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import evolve

from yarnsm import protocol as p
from yarnsm import records, wire
from yarnsm.hosting import Caller, LabelError, ResourceManager
from yarnsm.records import ApplicationAttemptId, NodeIdToLabels, NodeLabel, Record
from yarnsm.server.rpc import frames

if TYPE_CHECKING:
    from yarnsm.server.rpc.heartbeats import HeartbeatReader
    from yarnsm.server.site import Site
    from yarnsm.server.tokens import Tokens

_API = "org.apache.hadoop.yarn.api"
_SERVER_API = "org.apache.hadoop.yarn.server.api"
CLIENT = f"{_API}.ApplicationClientProtocolPB"
MASTER = f"{_API}.ApplicationMasterProtocolPB"
NODE = f"{_API}.ContainerManagementProtocolPB"
TRACKER = f"{_SERVER_API}.ResourceTrackerPB"
ADMIN = f"{_SERVER_API}.ResourceManagerAdministrationProtocolPB"
HA = "org.apache.hadoop.ha.HAServiceProtocol"


class Call(NamedTuple):
    rm: ResourceManager
    site: Site
    tokens: Tokens
    request: bytes
    caller: Caller
    attempt: tuple[ApplicationAttemptId, int] | None
    """A master's attempt, and the id of the key that signed its token."""
    heartbeats: HeartbeatReader


Method = Callable[[Call], Record | None]


def _plain(
    service: str, who: Callable[[Call], tuple[Any, ...]], **requests: type[Record]
) -> dict[str, Method]:
    """Return methods that call the service's method of the same name, in snake case."""

    def method(name: str, request: type[Record]) -> Method:
        name = re.sub("[A-Z]", r"_\g<0>", name.replace("unRegister", "unregister")).lower()
        return lambda call: getattr(getattr(call.rm, service), name)(
            request.from_bytes(call.request), *who(call)
        )

    return {name: method(name, request) for name, request in requests.items()}


def _allocate(call: Call) -> p.AllocateResponse:
    assert call.attempt is not None
    response = call.rm.master.allocate(p.AllocateRequest.from_bytes(call.request), call.attempt[0])
    renewed = call.tokens.renewal(*call.attempt)
    return evolve(response, am_rm_token=renewed) if renewed else response


def _heartbeat(call: Call) -> p.NodeHeartbeatResponse:
    return call.rm.tracker.node_heartbeat(call.heartbeats.read(call.request))


def _refresh_nodes(call: Call) -> None:
    request = frames.parse(wire.RefreshNodesRequestProto, [call.request], 0)
    call.rm.client.refresh_nodes(
        *call.site.host_lists(),
        call.caller,
        graceful=request.decommissionType == request.GRACEFUL,
        timeout=request.decommissionTimeout if request.HasField("decommissionTimeout") else None,
    )


def _add_labels(call: Call) -> None:
    request = frames.parse(wire.AddToClusterNodeLabelsRequestProto, [call.request], 0)
    labels = [*map(NodeLabel.from_proto, request.nodeLabels)]
    call.rm.client.add_node_labels(
        labels or [*map(NodeLabel, request.deprecatedNodeLabels)], call.caller
    )


def _remove_labels(call: Call) -> None:
    request = frames.parse(wire.RemoveFromClusterNodeLabelsRequestProto, [call.request], 0)
    call.rm.client.remove_node_labels(list(request.nodeLabels), call.caller)


def _replace_labels(call: Call) -> None:
    request = frames.parse(wire.ReplaceLabelsOnNodeRequestProto, [call.request], 0)
    nodes = call.rm.client.get_cluster_nodes(p.GetClusterNodesRequest(), call.caller).node_reports
    known = {place for n in nodes if n.node_id for place in (n.node_id, evolve(n.node_id, port=0))}
    labels = {}
    for each in map(NodeIdToLabels.from_proto, request.nodeToLabels):
        if request.failOnUnknownNodes and each.node_id not in known:
            raise LabelError(f"Failed to replace labels as there are unknown nodes: {each.node_id}")
        labels[str(each.node_id)] = ",".join(each.node_labels)  # which is refused if it is several
    call.rm.client.replace_node_labels(labels, call.caller)


METHODS: Mapping[str, Mapping[str, Method]] = {
    CLIENT: _plain(
        "client",
        lambda call: (call.caller,),
        getNewApplication=p.GetNewApplicationRequest,
        submitApplication=p.SubmitApplicationRequest,
        forceKillApplication=p.KillApplicationRequest,
        failApplicationAttempt=p.FailApplicationAttemptRequest,
        moveApplicationAcrossQueues=p.MoveApplicationAcrossQueuesRequest,
        updateApplicationPriority=p.UpdateApplicationPriorityRequest,
        updateApplicationTimeouts=p.UpdateApplicationTimeoutsRequest,
        signalToContainer=records.SignalContainerRequest,
        getApplicationReport=p.GetApplicationReportRequest,
        getApplications=p.GetApplicationsRequest,
        getApplicationAttemptReport=p.GetApplicationAttemptReportRequest,
        getApplicationAttempts=p.GetApplicationAttemptsRequest,
        getContainerReport=p.GetContainerReportRequest,
        getContainers=p.GetContainersRequest,
        getClusterMetrics=p.GetClusterMetricsRequest,
        getClusterNodes=p.GetClusterNodesRequest,
        getQueueInfo=p.GetQueueInfoRequest,
        getQueueUserAcls=p.GetQueueUserAclsInfoRequest,
        getResourceProfiles=p.GetAllResourceProfilesRequest,
        getResourceProfile=p.GetResourceProfileRequest,
        getResourceTypeInfo=p.GetAllResourceTypeInfoRequest,
        getClusterNodeLabels=p.GetClusterNodeLabelsRequest,
        getNodeToLabels=p.GetNodesToLabelsRequest,
        getLabelsToNodes=p.GetLabelsToNodesRequest,
        getClusterNodeAttributes=p.GetClusterNodeAttributesRequest,
        getNewReservation=p.GetNewReservationRequest,
        submitReservation=p.ReservationSubmissionRequest,
        updateReservation=p.ReservationUpdateRequest,
        deleteReservation=p.ReservationDeleteRequest,
        listReservations=p.ReservationListRequest,
    ),
    MASTER: {
        "allocate": _allocate,
        **_plain(
            "master",
            lambda call: (call.attempt and call.attempt[0],),
            registerApplicationMaster=p.RegisterApplicationMasterRequest,
            finishApplicationMaster=p.FinishApplicationMasterRequest,
        ),
    },
    TRACKER: {
        "nodeHeartbeat": _heartbeat,
        **_plain(
            "tracker",
            lambda call: (),
            registerNodeManager=p.RegisterNodeManagerRequest,
            unRegisterNodeManager=p.UnRegisterNodeManagerRequest,
        ),
    },
    ADMIN: {
        "refreshQueues": lambda call: call.rm.client.refresh_queues(call.caller),
        "refreshNodes": _refresh_nodes,
        "addToClusterNodeLabels": _add_labels,
        "removeFromClusterNodeLabels": _remove_labels,
        "replaceLabelsOnNodes": _replace_labels,
    },
}


def _status(is_active: bool) -> bytes:
    state = "ACTIVE" if is_active else "STANDBY"
    return wire.GetServiceStatusResponseProto(
        state=state, readyToBecomeActive=True
    ).SerializeToString()


HA_METHODS: Mapping[str, Callable[[bool], bytes]] = {
    "getServiceStatus": _status,
    "monitorHealth": lambda is_active: b"",
}
"""A standby answers these too."""
