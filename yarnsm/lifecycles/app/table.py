"""The application's lifecycle (Hadoop's RMApp).

An application is saved, accepted by the scheduler, and then follows its attempts: it runs while
one runs, and goes back to ACCEPTED when one fails and another may start. Nearly every ending
waits in FINAL_SAVING until the store confirms it. KILLING waits for the attempt to end, and does
not promise KILLED: the attempt may finish or fail first.
"""

from yarnsm.lifecycles.app import actions as act
from yarnsm.lifecycles.app import events
from yarnsm.lifecycles.app.entity import App
from yarnsm.lifecycles.app.entity import State as S
from yarnsm.lifecycles.app.events import (
    AppAccepted,
    AppNewSaved,
    AppRejected,
    AppRunningOnNode,
    AppSaveFailed,
    AppUpdateSaved,
    AttemptFailed,
    AttemptFinished,
    AttemptKilled,
    AttemptLaunched,
    AttemptRegistered,
    AttemptUnregistered,
    Kill,
    NodeUpdate,
    Recover,
    Start,
)
from yarnsm.lifecycles.app.guards import (
    can_retry,
    had_attempts,
    had_failed,
    had_finished,
    was_killed,
)
from yarnsm.lifecycles.app.stranding import follows_its_attempt
from yarnsm.machine import Chart, Rows, bound_for, ignore, never, on
from yarnsm.machine.model import events_in
from yarnsm.machine.stranding import waits_for
from yarnsm.records import YarnApplicationState

ROWS: Rows[S, App] = {
    S.NEW: [
        on(Start, to=S.NEW_SAVING, do=act.save_new),
        on(Recover, when=had_finished, to=S.FINISHED, do=act.recover_ended),
        on(Recover, when=had_failed, to=S.FAILED, do=act.recover_ended),
        on(Recover, when=was_killed, to=S.KILLED, do=act.recover_ended),
        on(Recover, when=had_attempts, to=S.ACCEPTED, do=act.recover_running),
        on(Recover, to=S.SUBMITTED, do=act.recover_submitted),
        never(Recover, to=S.FINAL_SAVING),
        on(Kill, to=S.KILLED, do=act.end),
        on(AppRejected, to=S.FINAL_SAVING, then=S.FAILED, do=act.save_ending),
        on(NodeUpdate, do=act.note_node),
    ],
    S.NEW_SAVING: [
        on(AppNewSaved, to=S.SUBMITTED, do=act.add_to_scheduler),
        on(AppSaveFailed, to=S.FAILED, do=act.end),
        on(Kill, to=S.FINAL_SAVING, then=S.KILLED, do=act.save_ending),
        on(AppRejected, to=S.FINAL_SAVING, then=S.FAILED, do=act.save_ending),
        on(NodeUpdate, do=act.note_node),
    ],
    S.SUBMITTED: [
        on(AppAccepted, to=S.ACCEPTED, do=act.start_attempt),
        on(Kill, to=S.FINAL_SAVING, then=S.KILLED, do=act.save_ending),
        on(AppRejected, to=S.FINAL_SAVING, then=S.FAILED, do=act.save_ending),
        on(NodeUpdate, do=act.note_node),
    ],
    S.ACCEPTED: [
        on(AttemptRegistered, to=S.RUNNING),
        on(AttemptFailed, when=can_retry, do=act.retry),
        on(AttemptFailed, to=S.FINAL_SAVING, then=S.FAILED, do=act.save_failure),
        on(AttemptFinished, to=S.FINAL_SAVING, then=S.FINISHED, do=act.save_ending),
        on(AttemptKilled, to=S.FINAL_SAVING, then=S.KILLED, do=act.save_ending),
        on(Kill, to=S.KILLING, do=act.kill_attempt),
        on(AttemptLaunched, do=act.note_launch),
        on(AppRunningOnNode, do=act.note_running),
        on(NodeUpdate, do=act.note_node),
    ],
    S.RUNNING: [
        on(AttemptUnregistered, to=S.FINAL_SAVING, then=S.FINISHING, do=act.save_finishing),
        on(AttemptFinished, to=S.FINISHED, do=act.end),
        on(AttemptFailed, when=can_retry, to=S.ACCEPTED, do=act.retry),
        on(AttemptFailed, to=S.FINAL_SAVING, then=S.FAILED, do=act.save_failure),
        on(Kill, to=S.KILLING, do=act.kill_attempt),
        on(AppRunningOnNode, do=act.note_running),
        on(NodeUpdate, do=act.note_node),
    ],
    S.KILLING: [
        on(AttemptKilled, to=S.FINAL_SAVING, then=S.KILLED, do=act.save_ending),
        on(AttemptUnregistered, to=S.FINAL_SAVING, then=S.FINISHING, do=act.save_finishing),
        on(AttemptFinished, to=S.FINISHED, do=act.end),
        on(AttemptFailed, when=can_retry, to=S.FINAL_SAVING, then=S.KILLED, do=act.save_ending),
        on(AttemptFailed, to=S.FINAL_SAVING, then=S.FAILED, do=act.save_failure),
        on(AppRunningOnNode, do=act.note_running),
        ignore(NodeUpdate, AttemptRegistered, AppUpdateSaved, Kill),
    ],
    S.FINAL_SAVING: [
        on(AppUpdateSaved, when=bound_for(S.FINISHING), to=S.FINISHING, do=act.show_finished),
        on(AppUpdateSaved, when=bound_for(S.FINISHED), to=S.FINISHED, do=act.end_as_saved),
        on(AppUpdateSaved, when=bound_for(S.KILLED), to=S.KILLED, do=act.end_as_saved),
        on(AppUpdateSaved, to=S.FAILED, do=act.end_as_saved),
        on(AttemptFinished, when=bound_for(S.FINISHING), then=S.FINISHED, do=act.note_finish),
        on(AppRunningOnNode, do=act.note_running),
        ignore(AttemptFinished, NodeUpdate, Kill, AppNewSaved),
    ],
    S.FINISHING: [
        on(AttemptFinished, to=S.FINISHED, do=act.end),
        on(AppRunningOnNode, do=act.note_running),
        ignore(NodeUpdate, Kill),
    ],
    S.FINISHED: [
        on(AppRunningOnNode, do=act.clean_up_node),
        ignore(NodeUpdate, AttemptUnregistered, AttemptFinished, Kill),
    ],
    S.FAILED: [
        on(AppRunningOnNode, do=act.clean_up_node),
        ignore(NodeUpdate, Kill),
    ],
    S.KILLED: [
        on(AppRunningOnNode, do=act.clean_up_node),
        ignore(NodeUpdate, Kill, Start, AppAccepted, AppRejected, AttemptFinished, AttemptFailed),
    ],
}

CHART = Chart(
    name="app",
    states=tuple(S),
    events=events_in(events),
    initial=S.NEW,
    rows=ROWS,
    public={
        **{S(shown): shown for shown in YarnApplicationState},
        S.FINISHING: YarnApplicationState.FINISHED,
        S.FINAL_SAVING: None,
        S.KILLING: None,
    },
    rules=(
        waits_for(S.FINAL_SAVING, AppUpdateSaved),
        waits_for(S.KILLING, AttemptKilled),
        follows_its_attempt,
    ),
)
