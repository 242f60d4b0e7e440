"""What the simulator found in the core, each played out by hand."""

from yarnsm import AMRMClient, NodeManager, ResourceManager, effects, nm_container
from yarnsm.hosting import ContainerRequest, Exit, MemoryStore, VirtualClock
from yarnsm.lifecycles.settings import Settings
from yarnsm.records import URL, ContainerLaunchContext, LocalResource, Resource

SETTINGS = Settings(recovery_wait=0)


class Executor:
    def __init__(self):
        self.exits = []

    def poll(self):
        exits, self.exits = self.exits, []
        return exits

    def __getattr__(self, name):
        return lambda *arguments: None


class Scene:
    """An unmanaged master that holds one container on one node."""

    def __init__(self, **node_options):
        self.store, self.clock, self.executor = MemoryStore(), VirtualClock(), Executor()
        self.rm = ResourceManager(SETTINGS, store=self.store, clock=self.clock)
        self.nm = NodeManager(
            self.rm.tracker, "node1:8041", Resource(4096, 4), self.executor, **node_options
        )
        app_id = self.rm.submit("job", unmanaged_am=True)
        attempt_id = self.rm.report(app_id).current_application_attempt_id
        self.master = AMRMClient(self.rm.master, attempt_id)
        self.master.register()
        self.master.add_request(ContainerRequest(Resource(1024, 1)))
        self.master.allocate()
        self.nm.heartbeat()
        (self.granted,) = self.master.allocate().allocated_containers

    def restart(self):
        self.rm.close()
        self.rm = ResourceManager(SETTINGS, store=self.store, clock=self.clock)
        self.nm.tracker, self.master.service = self.rm.tracker, self.rm.master
        for _ in range(4):
            self.nm.heartbeat()


def test_a_node_can_hold_its_answers():
    scene = Scene(hold=[effects.Localize])
    jar = {"job.jar": LocalResource(URL("file", file="/job.jar"))}
    scene.nm.start_container(scene.granted, ContainerLaunchContext(["x"], local_resources=jar))
    started = scene.nm.engine.nm_containers[scene.granted.id]
    assert started.state is nm_container.State.LOCALIZING
    (download,) = scene.nm.held
    scene.nm.send(download.reply)
    assert started.state is nm_container.State.RUNNING


def test_a_completion_outlasts_two_restarts_before_its_master_calls():
    scene = Scene()
    scene.nm.start_container(scene.granted, ContainerLaunchContext(["x"]))
    scene.nm.heartbeat()
    scene.executor.exits.append(Exit(scene.granted.id, 0))
    scene.restart()
    scene.restart()
    (status,) = scene.master.allocate().completed_container_statuses
    assert (status.container_id, status.exit_status) == (scene.granted.id, 0)
    scene.master.allocate()
    scene.nm.heartbeat()
    assert not scene.nm.engine.nm_containers


def test_a_late_copy_of_a_call_from_before_a_restart_loses_no_ask():
    scene = Scene()
    scene.restart()
    calls, service = [], scene.rm.master

    class Recording:
        register_application_master = service.register_application_master

        def allocate(self, *call):
            calls.append(call)
            return service.allocate(*call)

    scene.master.service = Recording()
    scene.master.allocate()  # refused, so it registers again and counts from 0
    scene.master.allocate()
    service.allocate(*calls[0])  # a copy of the refused call, whose id is now the next one
    scene.master.add_request(ContainerRequest(Resource(1024, 1)))
    scene.master.allocate()  # taken for a repeat of that copy
    scene.master.allocate()
    scene.nm.heartbeat()
    assert len(scene.master.allocate().allocated_containers) == 1
