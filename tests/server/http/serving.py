"""A web server on loopback around a real ResourceManager, and a cluster with a little of all."""

import asyncio
import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from tests.hosting.rm.rig import SMALL, Master, Rig, ask
from yarnsm import protocol as p
from yarnsm import records as r
from yarnsm.hosting import Caller, CapacityScheduler
from yarnsm.server.backend import StandbyError

API = "/ws/v1/cluster"
QUEUES = {
    "root.queues": "default,etl",
    "root.default.capacity": 60,
    "root.etl.capacity": 40,
    "root.acl_administer_queue": " ",
    "maximum-am-resource-percent": 0.8,
}
OVER_LIMIT = (
    "Container [pid=1,containerID=c] is running 1B beyond the 'PHYSICAL' memory limit. Current "
    "usage: 1.1 GB of 1 GB physical memory used; 2 GB of 2.1 GB virtual memory used."
)


class Backend:
    """With no ResourceManager it is a standby."""

    def __init__(self, rm):
        self.rm, self.other_web_addresses = rm, ()

    @property
    def is_active(self):
        return self.rm is not None

    def caller(self, user):
        return Caller(user, ["auditors"] if user == "carol" else [])

    async def call(self, work):
        if self.rm is None:
            raise StandbyError("standby")
        return await asyncio.to_thread(work, self.rm)


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        assert self.headers["Content-Type"].startswith("application/json")
        return json.loads(self.text)

    @property
    def error(self):
        return self.status, self.json["RemoteException"]["exception"]


class Site(NamedTuple):
    backend: Backend
    address: str

    @property
    def url(self):
        return f"http://{self.address}"

    def send(self, path, method="GET", body=None, headers=None):
        with closing(HTTPConnection(self.address, timeout=30)) as connection:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())

    def get(self, resource):
        reply = self.send(f"{API}/{resource}")
        assert reply.status == 200, reply.text
        return reply.json

    def put(self, resource, body, **headers):
        text = body if isinstance(body, str) else json.dumps(body)
        headers = {"Content-Type": "application/json", **headers}
        return self.send(f"{API}/{resource}", "PUT", text, headers)


@contextmanager
def serving(rm, hosts=(), allow_changes=False):
    from aiohttp import web

    from yarnsm.server.http import web_application

    backend = Backend(rm)
    runner = web.AppRunner(web_application(backend, hosts=hosts, allow_changes=allow_changes))
    # The loop has a thread of its own, since Playwright runs another in this one.
    loop = asyncio.new_event_loop()

    def keep_running():
        with asyncio.Runner(loop_factory=lambda: loop):  # which leaves no task pending
            loop.run_forever()

    def run(work):
        asyncio.run_coroutine_threadsafe(work, loop).result()

    (thread := threading.Thread(target=keep_running)).start()
    try:
        run(runner.setup())
        run(web.TCPSite(runner, "127.0.0.1", 0).start())
        yield Site(backend, f"127.0.0.1:{runner.addresses[0][1]}")
    finally:
        run(runner.cleanup())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


class _Unguarded:
    """What a Master needs, with reports that ACLs do not turn into stubs."""

    def __init__(self, rm):
        self.master, self.report = rm.master, lambda id: rm.report(id, Caller("admin"))


class Busy(Rig):
    """Two nodes, and applications that have succeeded, have failed, are running and are waiting."""

    def __init__(self, **options):
        options.setdefault("scheduler", CapacityScheduler(QUEUES))
        super().__init__(max_priority=10, admin_acl="admin", **options)
        self.worker = self.node("worker1", r.Resource(16384, 8), nm_version="3.5.0")
        self.succeeded = self.start("word count", "alice", application_type="MAPREDUCE")
        self.master.finish()
        self.end(self.master_container, 0)
        self.failed = self.start("train", "bob", application_tags=["ml"], max_app_attempts=1)
        self.end(self.master_container, -104, OVER_LIMIT)
        viewers = {r.ApplicationAccessType.VIEW_APP: " auditors"}
        spec = r.ContainerLaunchContext(environment={"KEY": "hush"}, application_acls=viewers)
        self.running = self.start(
            "nightly", "alice", queue="etl", application_type="SPARK", am_container_spec=spec
        )
        self.clock.advance(2000)
        self.master.allocate(ask())
        self.worker.beat([self.master_container])
        [self.task] = self.master.take()
        load = {"containers_utilization": r.ResourceUtilization(4096, 8192, 1.5)}
        self.worker.beat([self.master_container, self.task], status=load)
        self.master.allocate(ask(3, priority=2), progress=0.25)
        self.clock.advance(1000)
        self.waiting = self.rm.submit("late", "bob", resource=SMALL)
        self.sick = self.node("worker2")
        self.sick.beat(status={"node_health_status": r.NodeHealthStatus(False, "disk is full", 1)})

    def start(self, name, user, tracking_url="http://worker1:4040/", **context):
        self.clock.advance(1000)
        app_id = self.rm.submit(name, user, resource=SMALL, **context)
        self.clock.advance(1500)
        self.worker.beat()
        self.master_container = self.rm.engine.apps[app_id].current_attempt.master_container
        self.clock.advance(700)
        self.worker.beat([self.master_container])
        self.clock.advance(3000)
        registration = {"host": "worker1", "rpc_port": 7, "tracking_url": tracking_url}
        self.master = Master(_Unguarded(self.rm), app_id, **registration)
        return app_id

    def end(self, container, exit_status, diagnostics=""):
        self.clock.advance(9000)
        state = r.ContainerState.C_COMPLETE
        end = r.ContainerStatus(
            container.id, state, exit_status=exit_status, diagnostics=diagnostics
        )
        status = r.NodeStatus(self.worker.id, self.worker.response_id, [end])
        reply = self.rm.tracker.node_heartbeat(p.NodeHeartbeatRequest(status))
        self.worker.response_id = reply.response_id
