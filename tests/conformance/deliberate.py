"""The one list of differences that are meant. docs/conformance.md gives the reason for each.

Each is as narrow as it can be made, and a test fails if one is no longer seen.
"""

import re
from collections.abc import Callable

from attrs import frozen

from tests.conformance.comparison import Difference
from tests.conformance.player import Run


@frozen
class Deliberate:
    name: str
    fits: Callable[[Difference, Run], bool]
    parts_ways: bool
    """The two sides are left in different states, so the rest of the scenario is not compared."""


DELIBERATE: list[Deliberate] = []


def _deliberate(*, parts_ways=False):
    def register(fits):
        DELIBERATE.append(Deliberate(fits.__name__.replace("_", " "), fits, parts_ways))
        return fits

    return register


@_deliberate()
def launch_time_without_a_launcher(difference, hadoops):
    return difference.field == "launchTime" and difference.hadoop == -1 != difference.ours


@_deliberate()
def reply_to_saving_a_tracking_url(difference, hadoops):
    return (
        difference.step.verb == "allocate"
        and difference.hadoop == ["RUNNING -ATTEMPT_UPDATE_SAVED-> INVALID"]
        and difference.ours is None
    )


@_deliberate(parts_ways=True)
def containers_kept_for_no_retry(difference, hadoops):
    def app_ends(transition):
        return transition.machine == "app" and transition.target in ("FINAL_SAVING", "KILLED")

    return (
        (difference.hadoop, difference.ours) == (None, ["RUNNING -KILL-> KILLED"])
        and any(step.options.get("keep_containers") for step in hadoops.scenario.steps)
        and any(map(app_ends, hadoops.answers[difference.index].transitions))
    )


@_deliberate()
def capacity_schedulers_note(difference, hadoops):
    """Only a note of the one scheduler where the other has a note of the same stage."""
    waiting = r"(\[time\] )?Application is (Activated|added to the scheduler)"
    return difference.field == "diagnostics" and all(
        re.match(waiting, text or "") for text in (difference.hadoop, difference.ours)
    )


@_deliberate()
def executors_own_words(difference, hadoops):
    """Only the two passages that an executor writes. The text around them must be equal."""
    if hadoops.scenario.daemon != "nodemanager" or difference.field != "diagnostics":
        return False
    theirs = re.sub(r"Error file: prelaunch.err.\n.* prelaunch.err :\n", "", difference.hadoop)
    theirs = re.sub(r"File file:/no/such/file .*?(?=\[time\]|\Z)", "", theirs, flags=re.DOTALL)
    return theirs == re.sub(r"\[Errno 2\] .*?'/no/such/file'\n?", "", difference.ours)
