"""Run real commands on a local node. One fails at first, and the node retries it."""

import tempfile
import time

from yarnsm import AMRMClient, NodeManager, ResourceManager, Settings
from yarnsm.hosting import ContainerRequest, LocalExecutor
from yarnsm.records import (
    ContainerLaunchContext,
    ContainerRetryContext,
    ContainerRetryPolicy,
    Resource,
)

RETRY = ContainerRetryContext(ContainerRetryPolicy.RETRY_ON_ALL_ERRORS, max_retries=2)
commands = [
    "echo hello from $CONTAINER_ID",
    "test -e tried && echo second try worked || { touch tried; echo first try failed; exit 1; }",
]
settings = Settings(heartbeat_interval=50, minimum_retry_interval=100)

with (
    tempfile.TemporaryDirectory() as folder,
    ResourceManager(settings) as rm,
    NodeManager(
        rm.tracker,
        "localhost:8041",
        Resource(4096, 4),
        executor := LocalExecutor(folder),
        settings=settings,
    ) as nm,
):
    # This program is the application's master, which makes it an unmanaged one.
    app_id = rm.submit("shell", unmanaged_am=True)
    master = AMRMClient(rm.master, rm.report(app_id).current_application_attempt_id)
    master.register()
    master.add_request(ContainerRequest(Resource(1024, 1), count=len(commands)))

    unfinished = len(commands)
    while unfinished:
        nm.tick()
        news = master.allocate()
        for granted in news.allocated_containers:
            context = ContainerLaunchContext([commands.pop(0)], container_retry_context=RETRY)
            nm.start_container(granted, context)
        for status in news.completed_container_statuses:
            unfinished -= 1
            output = (executor.log_folder(status.container_id) / "stdout").read_text()
            print(f"{status.container_id} exited with {status.exit_status}:", output.splitlines())
        time.sleep(0.02)

    master.unregister()
    print(rm.report(app_id).state, rm.report(app_id).final_status)
