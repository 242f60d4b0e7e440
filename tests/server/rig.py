"""A server on free loopback ports, and clients that speak to it in records."""

import asyncio
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

from tests.ports import find_ports
from tests.site_files import write_site_file
from yarnsm import protocol as p
from yarnsm.records import ApplicationSubmissionContext, ContainerLaunchContext, Resource
from yarnsm.server.rpc import client, methods

RM = "yarn.resourcemanager"
KEYS = {
    "client": "address",
    "master": "scheduler.address",
    "tracker": "resource-tracker.address",
    "admin": "admin.address",
    "web": "webapp.address",
}
PROTOCOLS = {
    "client": methods.CLIENT,
    "master": methods.MASTER,
    "tracker": methods.TRACKER,
    "admin": methods.ADMIN,
}
PATIENCE = 60


def write_conf(folder, keys=(), name="yarn-site.xml"):
    folder.mkdir(exist_ok=True)
    write_site_file(folder / name, dict(keys))
    return folder


def address_keys(ports=None, rm_id=None):
    """With no ports, each is 0, which is any free one."""
    suffix = f".{rm_id}" if rm_id else ""
    return {
        f"{RM}.{key}{suffix}": f"127.0.0.1:{ports[service] if ports else 0}"
        for service, key in KEYS.items()
    }


def free_ports():
    return dict(zip(KEYS, find_ports(len(KEYS)), strict=True))


@contextmanager
def serving(*arguments, log=subprocess.DEVNULL):
    """Run `yarnsm serve`, and yield its process once it listens."""
    command = [sys.executable, "-m", "yarnsm", "serve", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
        try:
            process.banner = "".join(process.stdout.readline() for _ in range(len(KEYS) + 1))
            assert "http://" in process.banner, f"it exited with {process.wait()}"
            yield process
        finally:
            process.terminate()
            process.send_signal(signal.SIGCONT)


class Stub:
    """`await stub.getApplicationReport(request)` gives the response, or raises RemoteError."""

    def __init__(self, connection):
        self.connection = connection

    def __getattr__(self, method):
        async def call(request):
            kind = getattr(p, type(request).__name__.replace("Request", "Response"))
            return kind.from_bytes(await self.connection.call(method, request.to_bytes()))

        return call


@asynccontextmanager
async def connected(address, service="client", identity="alice"):
    async with client.connect(*address, PROTOCOLS[service], identity) as connection:
        yield Stub(connection)


async def submit(stub, name="job", **details):
    app_id = (await stub.getNewApplication(p.GetNewApplicationRequest())).application_id
    details = {"am_container_spec": ContainerLaunchContext(["true"]), **details}
    context = ApplicationSubmissionContext(app_id, name, resource=Resource(1024, 1), **details)
    await stub.submitApplication(p.SubmitApplicationRequest(context))
    return app_id


async def report(stub, app_id):
    request = p.GetApplicationReportRequest(app_id)
    return (await stub.getApplicationReport(request)).application_report


async def eventually(check):
    async with asyncio.timeout(PATIENCE):
        while not (result := await check()):
            await asyncio.sleep(0.01)
    return result
