"""Plays calls against yarnsm's NodeManager, with real processes."""

import time

from tests.conformance.ours.driver import Driver
from tests.conformance.steps.ids import CLUSTER
from yarnsm import hosting, nm_app, protocol, reports
from yarnsm.records import Container, ContainerId, ContainerLaunchContext, NodeId, Resource

_NODE = NodeId("localhost", 8041)
_PATIENCE = 20
_POLL = 0.005


class _QuietTracker:
    """As on Hadoop's side, the ResourceManager asks for nothing."""

    def register_node_manager(self, request):
        return protocol.RegisterNodeManagerResponse()

    def node_heartbeat(self, request):
        return protocol.NodeHeartbeatResponse()

    def unregister_node_manager(self, request):
        return protocol.UnRegisterNodeManagerResponse()


class NodeManagerDriver(Driver):
    def __init__(self, scenario, folder, charts):
        super().__init__()
        self.clock = hosting.VirtualClock(CLUSTER + 1)
        executor = hosting.LocalExecutor(folder)
        self._nm = hosting.NodeManager(
            _QuietTracker(), _NODE, Resource(8192, 8), executor, clock=self.clock, charts=charts
        )
        self._nm.engine.on_step(self.trace)
        self._nm.engine.on_step(self._note_status)
        self._statuses = []

    def close(self):
        self._nm.close()

    def perform(self, call):
        details = {**call.details, "id": ContainerId.parse(call.details["id"])}
        request = call.request and ContainerLaunchContext.from_proto(call.request)
        return super().perform(call._replace(details=details, request=request))

    def start(self, context, id):
        granted = Container(id=id, node_id=_NODE, resource=Resource(1024, 1), priority=1)
        self._nm.start_container(granted, context, "alice")

    def reinitialize(self, context, id, auto_commit):
        self._nm.reinitialize_container(id, context, auto_commit=auto_commit)

    def relaunch(self, id):
        self._nm.reinitialize_container(id)

    def rollback(self, id):
        self._nm.roll_back_container(id)

    def commit(self, id):
        self._nm.commit_container(id)

    def stop(self, id):
        self._nm.stop_container(id)

    def status(self, id):
        return {"reply": self._nm.container_status(id).to_bytes().hex()}

    def settle(self, id):
        self._nm.tick()

    def until(self, id, state, times):
        give_up = time.monotonic() + _PATIENCE
        while sum(entered == state for entered, _ in self._statuses) < times:
            if time.monotonic() > give_up:
                raise TimeoutError(f"the container never entered {state}")
            time.sleep(_POLL)
            if self._statuses[-1][0] == "RELAUNCHING":  # skip the wait between retries
                self.clock.advance(1000)
            self._nm.tick()

    def finish(self, id):
        self._nm.send(nm_app.FinishApplication(id.application_id))
        return {"statuses": self._statuses}

    def _note_status(self, entity, step):
        if step.machine == "nm-container" and step.target is not step.source:
            status = reports.container_status(entity).to_bytes().hex()
            self._statuses.append([step.target.name, status])
