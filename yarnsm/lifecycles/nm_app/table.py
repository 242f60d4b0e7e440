"""The application's lifecycle on one node (Hadoop's ApplicationImpl).

The first container of an application on a node makes the node prepare for it; containers wait
until that is done. When the application ends, the node kills what is left, cleans up, and deals
with the logs.
"""

from yarnsm.lifecycles.nm_app import actions as act
from yarnsm.lifecycles.nm_app import events
from yarnsm.lifecycles.nm_app.entity import NMApp
from yarnsm.lifecycles.nm_app.entity import State as S
from yarnsm.lifecycles.nm_app.events import (
    ApplicationContainerFinished,
    ApplicationInited,
    ApplicationLogHandlingFailed,
    ApplicationLogHandlingFinished,
    ApplicationLogHandlingInited,
    ApplicationResourcesCleanedup,
    FinishApplication,
    InitApplication,
    InitContainer,
)
from yarnsm.lifecycles.nm_app.guards import has_containers, others_remain
from yarnsm.machine import Chart, Rows, ignore, on
from yarnsm.machine.model import events_in

WAITING = S.FINISHING_CONTAINERS_WAIT
CLEANING_UP = S.APPLICATION_RESOURCES_CLEANINGUP

UNTIL_FINISHED = (
    on(FinishApplication, when=has_containers, to=WAITING, do=act.kill_containers),
    on(FinishApplication, to=CLEANING_UP, do=act.clean_up),
    on(ApplicationContainerFinished, do=act.drop_container),
)
TOO_LATE = (
    on(InitContainer, do=act.refuse_container),
    ignore(FinishApplication, ApplicationLogHandlingInited),
)

ROWS: Rows[S, NMApp] = {
    S.NEW: [
        on(InitApplication, to=S.INITING, do=act.start_logs),
        on(InitContainer, do=act.hold_container),
    ],
    S.INITING: [
        on(ApplicationLogHandlingInited, do=act.prepare),
        on(ApplicationLogHandlingFailed, do=act.prepare),
        on(ApplicationInited, to=S.RUNNING, do=act.start_held),
        on(InitContainer, do=act.hold_container),
        *UNTIL_FINISHED,
    ],
    S.RUNNING: [
        on(InitContainer, do=act.start_container),
        *UNTIL_FINISHED,
    ],
    WAITING: [
        on(ApplicationContainerFinished, when=others_remain, do=act.drop_container),
        on(ApplicationContainerFinished, to=CLEANING_UP, do=act.clean_up),
        ignore(ApplicationInited, ApplicationLogHandlingFailed),
        *TOO_LATE,
    ],
    CLEANING_UP: [
        on(ApplicationResourcesCleanedup, to=S.FINISHED, do=act.finish_logs),
        ignore(ApplicationInited, ApplicationContainerFinished),
        ignore(ApplicationLogHandlingFinished, ApplicationLogHandlingFailed),
        *TOO_LATE,
    ],
    S.FINISHED: [
        on(ApplicationLogHandlingFinished, do=act.retire),
        on(ApplicationLogHandlingFailed, do=act.retire),
        ignore(ApplicationContainerFinished),
        *TOO_LATE,
    ],
}

CHART = Chart(name="nm-app", states=tuple(S), events=events_in(events), initial=S.NEW, rows=ROWS)
