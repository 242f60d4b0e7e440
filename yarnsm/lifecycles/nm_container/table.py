"""The container's lifecycle on its node (Hadoop's ContainerImpl).

A container fetches its resources, waits in SCHEDULED for room, and runs. While it runs it can be
paused, relaunched after a failure, or re-initialised with a new launch context. However its
process ends, its resources are cleaned up before it is DONE. Until then reports say C_RUNNING,
and only the sub-state tells more.
"""

from yarnsm.lifecycles.nm_container import actions as act
from yarnsm.lifecycles.nm_container import events
from yarnsm.lifecycles.nm_container import upgrades as upgrade
from yarnsm.lifecycles.nm_container.entity import NMContainer
from yarnsm.lifecycles.nm_container.entity import State as S
from yarnsm.lifecycles.nm_container.events import (
    ContainerExitedWithFailure,
    ContainerExitedWithSuccess,
    ContainerKilledOnRequest,
    ContainerLaunched,
    ContainerPaused,
    ContainerResourcesCleanedup,
    ContainerResumed,
    InitContainer,
    KillContainer,
    PauseContainer,
    RecoverPausedContainer,
    ReinitializeContainer,
    ResourceFailed,
    ResourceLocalized,
    ResumeContainer,
    RollbackReinit,
    UpdateContainerToken,
    UpdateDiagnosticsMsg,
)
from yarnsm.lifecycles.nm_container.guards import (
    bad_resource,
    can_retry,
    committed,
    had_ended,
    last_resource,
    needs_resources,
    uncommitted,
    was_queued,
)
from yarnsm.machine import Chart, Rows, ignore, on
from yarnsm.machine.model import events_in
from yarnsm.machine.stranding import acts_before_the_end, takes_throughout
from yarnsm.records import ContainerState, ContainerSubState

AWAITING_KILL = S.REINITIALIZING_AWAITING_KILL

NOTE = on(UpdateDiagnosticsMsg, do=act.note_diagnostics)
TOKEN = on(UpdateContainerToken, do=act.take_token)
RESOURCE = on(ResourceLocalized, do=act.note_resource)
PAUSE = on(PauseContainer, to=S.PAUSING, do=act.pause)
SUCCEEDED = on(ContainerExitedWithSuccess, to=S.EXITED_WITH_SUCCESS, do=act.succeed)
FAILED = on(ContainerExitedWithFailure, to=S.EXITED_WITH_FAILURE, do=act.fail)
SIGNALLED = on(ContainerKilledOnRequest, to=S.EXITED_WITH_FAILURE, do=act.fail_on_signal)
CLEANED_UP = on(ContainerResourcesCleanedup, to=S.DONE, do=act.finish)
WHILE_ALIVE = (
    on(KillContainer, to=S.KILLING, do=act.kill),
    on(UpdateContainerToken, do=act.resize),
    NOTE,
)
AFTER_EXIT = (
    ignore(KillContainer, PauseContainer, UpdateContainerToken, ContainerKilledOnRequest),
    NOTE,
)
LATE_EXIT = ignore(ResourceFailed, ContainerExitedWithSuccess, ContainerExitedWithFailure)

ROWS: Rows[S, NMContainer] = {
    S.NEW: [
        on(InitContainer, when=had_ended, to=S.DONE, do=act.finish),
        on(InitContainer, when=was_queued, to=S.SCHEDULED, do=act.schedule),
        on(InitContainer, when=bad_resource, to=S.LOCALIZATION_FAILED, do=act.refuse_resources),
        on(InitContainer, when=needs_resources, to=S.LOCALIZING, do=act.localize),
        on(InitContainer, to=S.SCHEDULED, do=act.schedule),
        on(KillContainer, to=S.DONE, do=act.kill_new),
        *(TOKEN, NOTE),
    ],
    S.LOCALIZING: [
        on(ResourceLocalized, when=last_resource, to=S.SCHEDULED, do=act.finish_localizing),
        on(ResourceFailed, to=S.LOCALIZATION_FAILED, do=act.fail_localizing),
        on(KillContainer, to=S.KILLING, do=act.kill_localizing),
        *(RESOURCE, TOKEN, NOTE),
    ],
    S.LOCALIZATION_FAILED: [
        *(CLEANED_UP, TOKEN, NOTE),
        ignore(KillContainer, PauseContainer, ResourceLocalized, ResourceFailed),
    ],
    S.SCHEDULED: [
        on(ContainerLaunched, to=S.RUNNING, do=act.note_launch),
        on(RecoverPausedContainer, to=S.PAUSED, do=act.note_launch),
        *(FAILED, *WHILE_ALIVE),
    ],
    S.RUNNING: [
        on(ContainerExitedWithFailure, when=can_retry, to=S.RELAUNCHING, do=act.retry),
        on(ContainerExitedWithFailure, when=uncommitted, to=S.SCHEDULED, do=upgrade.undo_failed),
        on(ContainerExitedWithFailure, to=S.EXITED_WITH_FAILURE, do=act.give_up),
        on(ReinitializeContainer, when=bad_resource, do=upgrade.refuse),
        on(ReinitializeContainer, when=needs_resources, to=S.REINITIALIZING, do=upgrade.begin),
        on(ReinitializeContainer, to=AWAITING_KILL, do=upgrade.begin),
        on(RollbackReinit, when=committed, do=upgrade.refuse_rollback),
        on(RollbackReinit, when=needs_resources, to=S.REINITIALIZING, do=upgrade.roll_back),
        on(RollbackReinit, to=AWAITING_KILL, do=upgrade.roll_back),
        on(ResourceFailed, do=act.note_lost_resource),
        *(SUCCEEDED, SIGNALLED, PAUSE, RESOURCE, *WHILE_ALIVE),
    ],
    S.RELAUNCHING: [
        on(ContainerLaunched, to=S.RUNNING, do=act.note_launch),
        on(PauseContainer, to=S.KILLING, do=act.stop_process),
        *(FAILED, *WHILE_ALIVE),
    ],
    S.REINITIALIZING: [
        on(ResourceLocalized, when=last_resource, to=AWAITING_KILL, do=upgrade.stop_old),
        on(ResourceFailed, to=S.RUNNING, do=upgrade.abort),
        *(SUCCEEDED, FAILED, PAUSE, RESOURCE, *WHILE_ALIVE),
    ],
    AWAITING_KILL: [
        on(ContainerKilledOnRequest, to=S.SCHEDULED, do=upgrade.switch),
        on(PauseContainer, to=S.SCHEDULED, do=upgrade.switch),
        *(SUCCEEDED, FAILED, *WHILE_ALIVE),
    ],
    S.PAUSING: [
        on(ContainerPaused, to=S.PAUSED),
        *(SUCCEEDED, FAILED, SIGNALLED, RESOURCE, *WHILE_ALIVE),
    ],
    S.PAUSED: [
        on(ResumeContainer, to=S.RESUMING, do=act.resume),
        *(SUCCEEDED, FAILED, SIGNALLED, RESOURCE, *WHILE_ALIVE),
        ignore(PauseContainer),
    ],
    S.RESUMING: [
        on(ContainerResumed, to=S.RUNNING),
        *(SUCCEEDED, FAILED, SIGNALLED, RESOURCE, *WHILE_ALIVE),
    ],
    S.KILLING: [
        on(ContainerKilledOnRequest, to=S.CONTAINER_CLEANEDUP_AFTER_KILL, do=act.note_killed),
        *(SUCCEEDED, FAILED, CLEANED_UP, RESOURCE, NOTE),
        ignore(KillContainer, PauseContainer, UpdateContainerToken),
        ignore(ResourceFailed, ContainerLaunched),
    ],
    S.EXITED_WITH_SUCCESS: [CLEANED_UP, *AFTER_EXIT],
    S.EXITED_WITH_FAILURE: [CLEANED_UP, *AFTER_EXIT],
    S.CONTAINER_CLEANEDUP_AFTER_KILL: [CLEANED_UP, *AFTER_EXIT, LATE_EXIT],
    S.DONE: [*AFTER_EXIT, LATE_EXIT, ignore(InitContainer)],
}

SUB_STATES = {
    ContainerSubState.CSS_SCHEDULED: (
        S.NEW,
        S.LOCALIZING,
        S.SCHEDULED,
        S.RELAUNCHING,
        AWAITING_KILL,
    ),
    ContainerSubState.CSS_RUNNING: (S.RUNNING, S.REINITIALIZING, S.PAUSING, S.KILLING),
    ContainerSubState.CSS_PAUSED: (S.PAUSED, S.RESUMING),
    ContainerSubState.CSS_COMPLETING: (
        S.LOCALIZATION_FAILED,
        S.EXITED_WITH_SUCCESS,
        S.EXITED_WITH_FAILURE,
        S.CONTAINER_CLEANEDUP_AFTER_KILL,
        S.CONTAINER_RESOURCES_CLEANINGUP,
    ),
    ContainerSubState.CSS_DONE: (S.DONE,),
}

CHART = Chart(
    name="nm-container",
    states=tuple(S),
    events=events_in(events),
    initial=S.NEW,
    rows=ROWS,
    public={state: shown for shown, states in SUB_STATES.items() for state in states},
    outer={
        **dict.fromkeys(ContainerSubState, ContainerState.C_RUNNING),
        ContainerSubState.CSS_DONE: ContainerState.C_COMPLETE,
    },
    unreported=ContainerState.C_NEW,
    rules=(takes_throughout(KillContainer), acts_before_the_end),
)
