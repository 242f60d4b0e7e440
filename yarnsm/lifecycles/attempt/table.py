"""The attempt's lifecycle (Hadoop's RMAppAttempt).

An attempt asks for a container, saves it, has its master launched in it, and runs once the master
registers. An unmanaged master has no container and is launched by its user. Every ending waits in
FINAL_SAVING. After unregistering, a managed attempt also waits in FINISHING for its master's
container to exit; a master that exits without unregistering has failed, even with code 0.
"""

from yarnsm.lifecycles.attempt import actions as act
from yarnsm.lifecycles.attempt import events
from yarnsm.lifecycles.attempt import final_actions as end
from yarnsm.lifecycles.attempt.completions import note_completion, note_master_exit
from yarnsm.lifecycles.attempt.entity import Attempt
from yarnsm.lifecycles.attempt.entity import State as S
from yarnsm.lifecycles.attempt.events import (
    AttemptAdded,
    AttemptNewSaved,
    AttemptUpdateSaved,
    ContainerAllocated,
    ContainerFinished,
    Expire,
    Fail,
    Kill,
    Launched,
    LaunchFailed,
    Recover,
    Registered,
    Start,
    StatusUpdate,
    Unregistered,
)
from yarnsm.lifecycles.attempt.guards import (
    had_failed,
    had_finished,
    is_task,
    still_allocated,
    unmanaged,
    was_killed,
)
from yarnsm.machine import Chart, Rows, bound_for, ignore, on
from yarnsm.machine.model import events_in
from yarnsm.machine.stranding import acts_before_the_end, takes_throughout, waits_for
from yarnsm.records import YarnApplicationAttemptState

KILLED = on(Kill, to=S.FINAL_SAVING, then=S.KILLED, do=end.save_kill)
FAILED = on(Fail, to=S.FINAL_SAVING, then=S.FAILED, do=end.save_failure)
EXPIRED = on(Expire, to=S.FINAL_SAVING, then=S.FAILED, do=end.save_expiry)
TOO_EARLY = on(Registered, to=S.FINAL_SAVING, then=S.FAILED, do=end.save_early_registration)
TASK_EXITED = on(ContainerFinished, when=is_task, do=note_completion)
MASTER_EXITED = on(ContainerFinished, to=S.FINAL_SAVING, then=S.FAILED, do=end.save_master_exit)
TOO_LATE = ignore(Launched, Unregistered, ContainerAllocated, Kill, Fail)

ROWS: Rows[S, Attempt] = {
    S.NEW: [
        on(Start, to=S.SUBMITTED, do=act.add_to_scheduler),
        on(Recover, when=had_finished, to=S.FINISHED, do=end.recover_ended),
        on(Recover, when=had_failed, to=S.FAILED, do=end.recover_ended),
        on(Recover, when=was_killed, to=S.KILLED, do=end.recover_ended),
        on(Recover, to=S.LAUNCHED, do=act.recover_running),
        *(KILLED, FAILED, TOO_EARLY),
    ],
    S.SUBMITTED: [
        on(AttemptAdded, when=unmanaged, to=S.LAUNCHED_UNMANAGED_SAVING, do=act.save_new),
        on(AttemptAdded, to=S.SCHEDULED, do=act.request_master),
        *(KILLED, FAILED, TOO_EARLY),
    ],
    S.SCHEDULED: [
        on(ContainerAllocated, when=still_allocated, to=S.ALLOCATED_SAVING, do=act.take_master),
        ignore(ContainerAllocated),
        *(KILLED, FAILED, MASTER_EXITED),
    ],
    S.ALLOCATED_SAVING: [
        on(AttemptNewSaved, to=S.ALLOCATED, do=act.launch),
        *(KILLED, FAILED, MASTER_EXITED),
    ],
    S.LAUNCHED_UNMANAGED_SAVING: [
        on(AttemptNewSaved, to=S.LAUNCHED, do=act.await_registration),
        *(KILLED, FAILED, TOO_EARLY),
    ],
    S.ALLOCATED: [
        on(Launched, to=S.LAUNCHED, do=act.await_registration),
        on(Registered, to=S.RUNNING, do=act.register_early),
        on(LaunchFailed, to=S.FINAL_SAVING, then=S.FAILED, do=end.save_failure),
        *(KILLED, FAILED, MASTER_EXITED),
    ],
    S.LAUNCHED: [
        on(Registered, to=S.RUNNING, do=act.register),
        *(KILLED, FAILED, EXPIRED, TASK_EXITED, MASTER_EXITED),
    ],
    S.RUNNING: [
        on(
            Unregistered,
            when=unmanaged,
            to=S.FINAL_SAVING,
            then=S.FINISHED,
            do=end.save_unregistration,
        ),
        on(Unregistered, to=S.FINAL_SAVING, then=S.FINISHING, do=end.save_unregistration),
        on(StatusUpdate, do=act.note_progress),
        *(KILLED, FAILED, EXPIRED, TASK_EXITED, MASTER_EXITED),
        ignore(Launched, Registered, ContainerAllocated),
    ],
    S.FINAL_SAVING: [
        on(
            AttemptUpdateSaved,
            when=bound_for(S.FINISHING),
            to=S.FINISHING,
            do=end.await_master_exit,
        ),
        on(AttemptUpdateSaved, when=bound_for(S.FINISHED), to=S.FINISHED, do=end.end_as_saved),
        on(AttemptUpdateSaved, when=bound_for(S.KILLED), to=S.KILLED, do=end.end_as_saved),
        on(AttemptUpdateSaved, to=S.FAILED, do=end.end_as_saved),
        TASK_EXITED,
        on(ContainerFinished, when=bound_for(S.FINISHING), then=S.FINISHED, do=note_master_exit),
        on(ContainerFinished, do=note_master_exit),
        on(Expire, when=bound_for(S.FINISHING), then=S.FINISHED),
        ignore(Expire, StatusUpdate, LaunchFailed, AttemptNewSaved, AttemptAdded),
        TOO_LATE,
    ],
    S.FINISHING: [
        TASK_EXITED,
        on(ContainerFinished, to=S.FINISHED, do=end.finish_on_exit),
        on(Expire, to=S.FINISHED, do=end.finish),
        ignore(StatusUpdate),
        TOO_LATE,
    ],
    S.FINISHED: [
        on(ContainerFinished, do=note_completion),
        ignore(Expire),
        TOO_LATE,
    ],
    S.FAILED: [
        on(ContainerFinished, do=note_completion),
        ignore(Expire, StatusUpdate, LaunchFailed, Registered),
        TOO_LATE,
    ],
    S.KILLED: [
        on(ContainerFinished, do=note_completion),
        ignore(Expire, StatusUpdate, LaunchFailed, Registered, AttemptAdded),
        TOO_LATE,
    ],
}

CHART = Chart(
    name="attempt",
    states=tuple(S),
    events=events_in(events),
    initial=S.NEW,
    rows=ROWS,
    public={
        **{S(shown): shown for shown in YarnApplicationAttemptState},
        S.LAUNCHED_UNMANAGED_SAVING: YarnApplicationAttemptState.ALLOCATED_SAVING,
        S.FINAL_SAVING: None,
    },
    rules=(
        waits_for(S.FINAL_SAVING, AttemptUpdateSaved),
        takes_throughout(Kill),
        acts_before_the_end,
    ),
)
