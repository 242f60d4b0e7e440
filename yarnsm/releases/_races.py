"""Invalid events that Hadoop's own tracker knows as bugs. A match is a lead, not a verdict."""

from __future__ import annotations

from typing import NamedTuple

from yarnsm.releases import version_key


class Race(NamedTuple):
    number: int
    machine: str
    pairs: str
    """Each as EVENT@STATE. Either side may list several names, parted by commas."""
    fixed_in: str
    story: str

    def has(self, state: str, event: str) -> bool:
        sides = (pair.split("@") for pair in self.pairs.split())
        return any(event in es.split(",") and state in ss.split(",") for es, ss in sides)


_KILLED = "CONTAINER_CLEANEDUP_AFTER_KILL"
_ENDING = "FINISHING_CONTAINERS_WAIT,APPLICATION_RESOURCES_CLEANINGUP,FINISHED"
_LATE_2017 = "2.8.4 2.9.1 2.10.0 3.0.1 3.1.0"

# fmt: off
RACES = (
    Race(63, "node", "DECOMMISSION,EXPIRE,REBOOTING@UNHEALTHY", "0.23.3 2.0.2-alpha",
         "a node leaves the cluster while unhealthy"),
    Race(75, "container", "RELEASED@RUNNING", "0.23.4 2.0.2-alpha",
         "a running container is given back"),
    Race(212, "nm-app", "APPLICATION_CONTAINER_FINISHED@INITING", "0.23.5 2.0.3-alpha",
         "a kill comes hard on a container's start"),
    Race(212, "nm-container", "INIT_CONTAINER@DONE", "0.23.5 2.0.3-alpha",
         "a kill comes hard on a container's start"),
    Race(214, "container", "EXPIRE@RUNNING", "0.23.5 2.0.3-alpha",
         "a launch ties with the expiry timer"),
    Race(295, "attempt", "CONTAINER_FINISHED@ALLOCATED", "2.1.0-beta",
         "the AM's exit overtakes the news of its launch"),
    Race(345, "nm-app",
         f"FINISH_APPLICATION@{_ENDING} INIT_CONTAINER,APPLICATION_CONTAINER_FINISHED@FINISHED",
         "0.23.7 2.1.0-beta", "events straggle in during clean-up"),
    Race(369, "attempt", "STATUS_UPDATE@LAUNCHED", "2.1.0-beta",
         "an unregistered AM sends a heartbeat"),
    Race(820, "nm-container", "RESOURCE_FAILED@DONE", "2.1.0-beta",
         "a download outlives its container"),
    Race(933, "attempt", "LAUNCHED,LAUNCH_FAILED@FINAL_SAVING", "2.7.0",
         "the attempt ends while its AM is being launched"),
    Race(1070, "nm-container", f"CONTAINER_KILLED_ON_REQUEST@{_KILLED}", "2.2.0",
         "a kill is confirmed twice"),
    Race(1149, "nm-app", "APPLICATION_LOG_HANDLING_FINISHED@RUNNING", "2.2.0",
         "the NodeManager is stopped under a running application"),
    Race(1408, "container", "ACQUIRED@KILLED", "2.5.0",
         "preemption takes a container before the AM fetches it"),
    Race(1416, "app", "APP_NEW_SAVED@FINAL_SAVING", "2.3.0", "two writes to the store overlap"),
    Race(1416, "attempt", "ATTEMPT_NEW_SAVED@FINAL_SAVING", "2.3.0",
         "two writes to the store overlap"),
    Race(1689, "app", "ATTEMPT_REGISTERED@KILLED", "2.4.0",
         "an attempt survives its application's kill"),
    Race(1752, "attempt", "UNREGISTERED@LAUNCHED", "2.4.0", "an AM skips registering"),
    Race(1816, "app", "ATTEMPT_FINISHED@ACCEPTED", "2.4.0",
         "recovery misses that the application has finished"),
    Race(2359, "attempt", "CONTAINER_FINISHED@SCHEDULED", "2.6.0",
         "the AM's container is gone before the attempt gets it"),
    Race(2416, "attempt", "REGISTERED@ALLOCATED LAUNCHED@RUNNING,FINISHING,FINISHED,FAILED",
         "2.8.2 2.9.0 3.0.0-beta1", "a quick AM overtakes the news of its launch"),
    Race(2856, "app", "ATTEMPT_KILLED@ACCEPTED", "2.6.1 2.7.0 3.0.0-alpha1",
         "a restart falls in the middle of a kill"),
    Race(4598, "nm-container", f"RESOURCE_FAILED@{_KILLED}", "2.6.4 2.7.3 2.8.0 3.0.0-alpha1",
         "a download outlives its container"),
    Race(6683, "app", "COLLECTOR_UPDATE@KILLED", "3.0.0-alpha4",
         "a timeline collector reports late"),
    Race(6948, "attempt", "ATTEMPT_ADDED@FINAL_SAVING", _LATE_2017,
         "the attempt ends while the scheduler is adding it"),
    Race(7663, "app", "START@KILLED", _LATE_2017, "a kill overtakes the submission"),
    Race(8331, "nm-container",
         f"CONTAINER_KILLED_ON_REQUEST@{_KILLED},DONE,EXITED_WITH_FAILURE,EXITED_WITH_SUCCESS",
         "2.9.2 2.10.0 3.0.4 3.1.2 3.2.0", "a launch goes ahead despite a kill"),
    Race(8473, "nm-app", f"INIT_CONTAINER@{_ENDING} APPLICATION_CONTAINER_FINISHED@FINISHED",
         "2.8.5 2.9.2 2.10.0 3.0.4 3.1.1 3.2.0", "a container arrives during clean-up"),
    Race(9194, "attempt", "REGISTERED,LAUNCH_FAILED@FAILED", "3.1.2 3.2.1",
         "the AM's node stops during its launch"),
    Race(9248, "container", "ACQUIRED@KILLED", "3.1.3 3.2.1",
         "a container is killed before the AM fetches it"),
    Race(9645, "node", "FINISHED_CONTAINERS_PULLED_BY_AM@NEW", "3.2.1",
         "a restarted node gets its predecessor's event"),
)
# fmt: on


def known_race(machine: str, state: str, event: str | None, version: str | None) -> str | None:
    """The bugs that end in this invalid event, in words."""
    leads = []
    for race in RACES:
        if race.machine == machine and event and race.has(state, event):
            fixes = race.fixed_in.split()
            lead = f"YARN-{race.number} ({race.story}), fixed in {', '.join(fixes)}"
            fixed = version is not None and _has_fix(version, fixes)
            leads.append(f"{lead}, so not expected in {version}" if fixed else lead)
    return f"it looks like {', or '.join(leads)}" if leads else None


def _has_fix(version: str, fixes: list[str]) -> bool:
    """A fix reaches its own lines from the named release on, and every line after the last."""
    key, keys = version_key(version)[:3], [version_key(fix)[:3] for fix in fixes]
    return key >= max(keys) or any(key[:2] == fix[:2] and key >= fix for fix in keys)
