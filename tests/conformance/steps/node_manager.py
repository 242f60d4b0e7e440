"""What a master asks of a NodeManager, about a scenario's one container."""

from pathlib import Path

from tests.conformance.script import Call, verb
from tests.conformance.steps.ids import container_name
from yarnsm import wire

CONTAINER = container_name("1.1.2")
_FILES = {"present": Path(__file__), "missing": Path("/no/such/file")}


def _call(kind, request=None, **details):
    return Call(kind, {"id": CONTAINER, **details}, request)


def _launch_context(command, file=None, retries=None, retry_on=()):
    context = wire.ContainerLaunchContextProto(command=[command])
    if file:
        path = _FILES[file]
        local = context.localResources.add(key=file).value
        local.MergeFrom(wire.LocalResourceProto(type="FILE", visibility="APPLICATION"))
        local.resource.scheme, local.resource.file, local.resource.port = "file", str(path), -1
        if path.exists():
            local.size, local.timestamp = path.stat().st_size, path.stat().st_mtime_ns // 10**6
    if retries is not None:
        context.container_retry_context.MergeFrom(
            wire.ContainerRetryContextProto(
                retry_policy="RETRY_ON_SPECIFIC_ERROR_CODES" if retry_on else "RETRY_ON_ALL_ERRORS",
                error_codes=retry_on,
                max_retries=retries,
            )
        )
    return context


@verb
def start(command, **launch):
    return _call("start", _launch_context(command, **launch))


@verb
def reinitialize(command, *, auto_commit=False, **launch):
    return _call("reinitialize", _launch_context(command, **launch), auto_commit=auto_commit)


@verb
def until(state, times=1):
    """Wait until the container has entered an internal state so many times."""
    return _call("until", state=state, times=times)


@verb
def let_it_start():
    """A container is RUNNING a moment before it has a process that could be signalled."""
    return _call("settle")


@verb
def status():
    return _call("status")


@verb
def stop():
    return _call("stop")


@verb
def relaunch():
    return _call("relaunch")


@verb
def rollback():
    return _call("rollback")


@verb
def commit():
    return _call("commit")


@verb
def finish_application():
    """The ResourceManager says that the application is over. Waits until the node forgets it."""
    return _call("finish")
