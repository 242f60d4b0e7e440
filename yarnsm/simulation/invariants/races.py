"""The invalid events that Hadoop 3.5.0 has too, and that therefore don't fail a run.

Each entry names the code in Hadoop that lets it happen, and says why it does no harm. In all of
them RMAppImpl.handle or RMAppAttemptImpl.handle logs the event and drops it. A run goes on after
one, under every other invariant.
"""

from collections.abc import Mapping

_SCHEDULER_IS_LATE = (
    "CapacityScheduler.addApplication answers from the scheduler's own thread and never looks at "
    "the application's state, so a KILL in SUBMITTED can get in first. RMAppImpl ignores the "
    "answer in KILLED, but not while it saves. No attempt is started, and the kill completes."
)
_LAUNCHER_IS_LATE = (
    "AMLauncher.run sends LAUNCH_FAILED for any exception, a lost answer to startContainers "
    "included, and by then the master may have registered. RMAppAttemptImpl ignores a late "
    "LAUNCHED there, but not this. The master did start, so dropping the event is right."
)

RACES: Mapping[tuple[str, str, str], str] = {
    ("app", "FINAL_SAVING", "APP_ACCEPTED"): _SCHEDULER_IS_LATE,
    ("app", "FINAL_SAVING", "APP_SAVE_FAILED"): (
        "RMStateStore.StoreAppTransition refuses an oversized application from the store's own "
        "thread, so a KILL in NEW_SAVING can get in first. RMAppImpl ignores a late APP_NEW_SAVED "
        "there, but not this. The application was never scheduled, and it is ending anyway."
    ),
    ("attempt", "FAILED", "ATTEMPT_ADDED"): (
        "CapacityScheduler.addApplicationAttempt answers from the scheduler's own thread, so a "
        "FAIL in SUBMITTED can be saved first. RMAppAttemptImpl ignores the answer in FINAL_SAVING "
        "and KILLED, but not in FAILED. The attempt's removal is already on its way there."
    ),
    ("attempt", "FINAL_SAVING", "REGISTERED"): (
        "ApplicationMasterService takes a registration until BaseFinalTransition unregisters the "
        "attempt, which is after the save. RMAppAttemptImpl ignores REGISTERED in FAILED and "
        "KILLED, but not while it saves. The master's first call after the save ends it."
    ),
    ("attempt", "RUNNING", "LAUNCH_FAILED"): _LAUNCHER_IS_LATE,
    ("attempt", "FINISHING", "LAUNCH_FAILED"): _LAUNCHER_IS_LATE,
    ("attempt", "FINISHED", "LAUNCH_FAILED"): _LAUNCHER_IS_LATE,
}
