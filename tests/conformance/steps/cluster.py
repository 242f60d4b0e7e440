"""What happens to a ResourceManager other than through its three protocols."""

from tests.conformance.script import Call, verb
from tests.conformance.steps.ids import CLUSTER, app_name, attempt_name, container_name, node_name


def _event(machine, id, event, diagnostics=""):
    return Call("event", {"machine": machine, "id": id, "event": event, "diagnostics": diagnostics})


@verb
def launched(attempt):
    return _event("attempt", attempt_name(attempt), "LAUNCHED")


@verb
def launch_failed(attempt):
    return _event("attempt", attempt_name(attempt), "LAUNCH_FAILED", "Connection refused")


@verb
def save_failed(app):
    return _event("app", app_name(app), "APP_SAVE_FAILED", "Too large for the store")


@verb
def hear_of_unregistration(app):
    """Only a race can bring this news to an application that is being killed."""
    return _event("app", app_name(app), "ATTEMPT_UNREGISTERED")


@verb
def expire_master(attempt):
    return _event("attempt", attempt_name(attempt), "EXPIRE")


@verb
def expire_node(host):
    return _event("node", node_name(host), "EXPIRE")


@verb
def expire_container(container):
    return _event("container", container_name(container), "EXPIRE")


@verb
def warn_of_preemption(container):
    return _event("container", container_name(container), "MARK_CONTAINER_FOR_PREEMPTION")


@verb
def preempt(container):
    return _event("container", container_name(container), "MARK_CONTAINER_FOR_KILLABLE")


@verb
def hold(event):
    """Keep back an answer of the store or the scheduler, so that an entity stays in its state."""
    return Call("hold", {"event": event})


@verb
def release():
    return Call("release", {})


@verb
def elapse(minutes):
    """Time passes for the liveliness monitors, which expire whatever is then overdue."""
    return Call("elapse", {"millis": minutes * 60_000})


@verb
def sleep(millis):
    """Time really passes for Hadoop, where it reads the clock without a monitor."""
    return Call("sleep", {"millis": millis})


@verb
def decommission(host, timeout=None):
    """Graceful if it has a timeout, in seconds."""
    return Call("decommission", {"host": host, "timeout": timeout})


@verb
def recommission(host):
    return Call("recommission", {"host": host})


@verb
def restart():
    return Call("restart", {})


@verb
def rest(path):
    return Call("rest", {"path": path, "cluster": CLUSTER})


@verb
def yarn(line):
    return Call("command", {"line": line})
