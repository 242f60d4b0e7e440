"""The container's lifecycle in the ResourceManager (Hadoop's RMContainer).

The scheduler allocates a container, perhaps after reserving room for it. Its master acquires it
and has it launched, and its node reports it running and then complete. Until then the master can
release it, and the ResourceManager can kill it or let it expire unused.
"""

from yarnsm.lifecycles.container import actions as act
from yarnsm.lifecycles.container import events
from yarnsm.lifecycles.container.entity import RMContainer
from yarnsm.lifecycles.container.entity import State as S
from yarnsm.lifecycles.container.events import (
    Acquired,
    AcquireUpdatedContainer,
    Expire,
    Finished,
    Kill,
    Launched,
    NmDoneChangeResource,
    Recover,
    Released,
    Reserved,
    Start,
)
from yarnsm.lifecycles.container.guards import had_completed
from yarnsm.machine import Chart, Rows, ignore, on
from yarnsm.machine.model import events_in
from yarnsm.machine.stranding import acts_before_the_end, takes_throughout
from yarnsm.records import ContainerState

ROWS: Rows[S, RMContainer] = {
    S.NEW: [
        on(Start, to=S.ALLOCATED, do=act.allocate),
        on(Reserved, to=S.RESERVED, do=act.reserve),
        on(Acquired, to=S.ACQUIRED, do=act.acquire_unscheduled),
        on(Recover, when=had_completed, to=S.COMPLETED, do=act.recover_completed),
        on(Recover, to=S.RUNNING, do=act.recover_running),
        on(Kill, to=S.KILLED, do=act.drop),
    ],
    S.RESERVED: [
        on(Start, to=S.ALLOCATED, do=act.allocate),
        on(Reserved, do=act.reserve),
        on(Released, to=S.RELEASED, do=act.drop),
        on(Kill, to=S.KILLED, do=act.drop),
    ],
    S.ALLOCATED: [
        on(Acquired, to=S.ACQUIRED, do=act.acquire),
        on(Expire, to=S.EXPIRED, do=act.withdraw),
        on(Kill, to=S.KILLED, do=act.withdraw),
    ],
    S.ACQUIRED: [
        on(Launched, to=S.RUNNING, do=act.note_launch),
        on(Finished, to=S.COMPLETED, do=act.complete),
        on(Released, to=S.RELEASED, do=act.stop),
        on(Expire, to=S.EXPIRED, do=act.stop),
        on(Kill, to=S.KILLED, do=act.stop),
        ignore(Acquired),
    ],
    S.RUNNING: [
        on(Finished, to=S.COMPLETED, do=act.complete),
        on(Released, to=S.RELEASED, do=act.stop),
        on(Kill, to=S.KILLED, do=act.stop),
        on(Reserved, do=act.reserve),
        on(AcquireUpdatedContainer, do=act.acquire_update),
        on(NmDoneChangeResource, do=act.confirm_size),
        ignore(Acquired),
    ],
    S.COMPLETED: [ignore(Released, Kill, Expire)],
    S.EXPIRED: [ignore(Released, Kill)],
    S.RELEASED: [ignore(Released, Kill, Expire, Finished)],
    S.KILLED: [ignore(Released, Kill, Expire, Finished, Acquired)],
}

CHART = Chart(
    name="container",
    states=tuple(S),
    events=events_in(events),
    initial=S.NEW,
    rows=ROWS,
    public={
        **dict.fromkeys([S.NEW, S.RESERVED], ContainerState.C_NEW),
        **dict.fromkeys([S.ALLOCATED, S.ACQUIRED, S.RUNNING], ContainerState.C_RUNNING),
        **dict.fromkeys([S.COMPLETED, S.EXPIRED, S.RELEASED, S.KILLED], ContainerState.C_COMPLETE),
    },
    rules=(takes_throughout(Kill), acts_before_the_end),
)
