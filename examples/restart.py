"""Restart the ResourceManager under a running application, which keeps its container."""

import tempfile
from pathlib import Path

from yarnsm import AMRMClient, NodeManager, ResourceManager
from yarnsm.hosting import ContainerRequest, LocalExecutor, SQLiteStore
from yarnsm.records import ContainerLaunchContext, Resource


def show(when):
    report = rm.report(app_id)
    print(f"{when}: {report.state} with {report.usage.num_used_containers} container(s)")


with tempfile.TemporaryDirectory() as folder:
    database = Path(folder) / "state.db"
    rm = ResourceManager(store=SQLiteStore(database))
    nm = NodeManager(rm.tracker, "localhost:8041", Resource(4096, 4), LocalExecutor(folder))

    app_id = rm.submit("service", unmanaged_am=True)
    master = AMRMClient(rm.master, rm.report(app_id).current_application_attempt_id)
    master.register()
    master.add_request(ContainerRequest(Resource(1024, 1)))
    master.allocate()
    nm.heartbeat()
    (granted,) = master.allocate().allocated_containers
    nm.start_container(granted, ContainerLaunchContext(["sleep 60"]))
    nm.heartbeat()
    show("before")

    rm.close()  # which saves nothing: it is as good as a crash
    rm = ResourceManager(store=SQLiteStore(database))
    nm.tracker, master.service = rm.tracker, rm.master
    show("from the store")

    nm.heartbeat()  # it is told to register again
    nm.heartbeat()  # and does, with its container
    master.allocate()  # so does the master
    show("after")

    master.unregister()
    nm.close()
    rm.close()
