"""The faults that can strike at any moment.

A race needs two things to happen close together, so these do not come at random times: each
change of state is a chance for one to strike what that change concerns, often at once. Faults in
messages, in the store and in processes strike where those are handled.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from yarnsm import protocol as p
from yarnsm.hosting import (
    ApplicationAttemptNotFoundError,
    ApplicationNotFoundError,
    ResourceManager,
)
from yarnsm.lifecycles import attempt, container, node
from yarnsm.lifecycles.inputs import YarnEntity
from yarnsm.machine import Step
from yarnsm.simulation.dice import Fault

if TYPE_CHECKING:
    from yarnsm.simulation.client import Client
    from yarnsm.simulation.worker import Worker
    from yarnsm.simulation.world import World

_SMALL_JOB = 4
_SMALL_CLUSTER = 6
_TROUBLED = node.State.UNHEALTHY, node.State.DECOMMISSIONING
_TROUBLE_ATTRACTS = 4


class Moment(NamedTuple):
    world: World
    entity: YarnEntity
    client: Client | None
    worker: Worker | None
    luck: Random

    def tell(self, text: str) -> None:
        self.world.trace.fault(text)

    def outage(self) -> int:
        """As likely to end before a node expires as after."""
        return self.luck.randrange(2 * self.world.plan.settings.node_expiry)


def tempt(world: World, entity: YarnEntity, step: Step, worker: Worker | None) -> None:
    client = None if isinstance(entity, node.Node) else world.client_of(entity.id)
    place = f"when {entity.machine} {world.name_of(entity.id)} enters {step.target}"
    # A large job or a busy cluster has more moments, and should not have more trouble for it.
    share = _SMALL_CLUSTER / max(len(world.active), _SMALL_CLUSTER)
    if client and entity.machine.endswith("container"):
        share *= _SMALL_JOB / max(len(client.job.tasks), _SMALL_JOB)
    if step.target in _TROUBLED and client is None:
        share *= _TROUBLE_ATTRACTS
    for fault, (inflict, chances) in _MISHAPS.items():
        if (chance := chances.get(entity.machine)) and (
            luck := world.dice.roll(fault, place, chance * share)
        ):
            delay = luck.choice((0, 0, world.beats(luck, 1), world.beats(luck, 4)))
            moment = Moment(world, entity, client, worker or _worker_of(world, entity), luck)
            world.agenda.after(delay, inflict, moment)


def _worker_of(world: World, entity: YarnEntity) -> Worker | None:
    match entity:
        case node.Node():
            return world.workers[entity.id.host]
        case container.RMContainer():
            return world.worker_of(entity.allocation)
        case attempt.Attempt() if entity.master_container:
            return world.worker_of(entity.master_container)
    return None


def _crash_master(at: Moment) -> None:
    if at.client and (master := at.client.master) and master.alive:
        code = at.luck.choice((1, 1, 0, 137))
        at.tell(f"{master.name} exits with {code}")
        master.exit(code)


def _hang_master(at: Moment) -> None:
    if at.client and (master := at.client.master) and master.alive:
        length = at.luck.randrange(2 * at.world.plan.settings.master_expiry)
        for_good = at.luck.random() < 0.4
        at.tell(f"{master.name} hangs for {'good' if for_good else f'{length} ms'}")
        master.hung_until = math.inf if for_good else at.world.agenda.now + length


def _lose_node(at: Moment) -> None:
    if worker := at.worker:
        outage = at.outage()
        if at.luck.random() < 0.5:
            at.tell(f"{worker.name} loses power for {outage} ms")
            worker.power_off(outage)
        else:
            at.tell(f"{worker.name} is cut off for {outage} ms")
            worker.cut_off_until = at.world.agenda.now + outage


def _sicken_node(at: Moment) -> None:
    if worker := at.worker:
        outage = at.outage()
        at.tell(f"{worker.name} is unhealthy for {outage} ms")
        worker.ill_until = at.world.agenda.now + outage


def _restart_node(at: Moment) -> None:
    if at.worker and at.worker.nm:
        at.tell(f"{at.worker.name} restarts")
        at.worker.power_off(0)


def _shut_node_down(at: Moment) -> None:
    if at.worker and at.worker.nm:
        outage = at.outage()
        at.tell(f"{at.worker.name} is shut down for {outage} ms")
        at.worker.shut_down(outage)


def _echo(at: Moment) -> None:
    if at.worker:
        at.worker.link.echo()


def _decommission(at: Moment) -> None:
    if at.worker is None or at.world.manager.rm is None:
        return
    host, outage, graceful = at.worker.name, at.outage(), at.luck.random() < 0.7
    timeout = at.luck.choice((None, at.outage() // 2000))
    manner = "gracefully" if graceful else "by force"
    at.tell(f"{host} is decommissioned {manner}, and will be let back in after {outage} ms")
    call = at.world.manager.try_call
    call(lambda rm: rm.client.decommission(host, graceful=graceful, timeout=timeout))
    at.world.agenda.after(outage, call, lambda rm: rm.client.recommission(host))


def _preempt(at: Moment) -> None:
    def preempt(rm: ResourceManager) -> None:
        with rm.locked() as cluster:
            victim = cluster.containers.get(victim_id) if victim_id else None
            if victim and victim.holds_resources:
                at.tell(f"{at.world.name_of(victim.id)} is preempted")
                cluster.preempt(victim)

    master = at.entity.master_container if isinstance(at.entity, attempt.Attempt) else None
    victim_id = (
        at.entity.id if isinstance(at.entity, container.RMContainer) else master and master.id
    )
    at.world.manager.try_call(preempt)


def _kill(at: Moment) -> None:
    if at.client:
        at.tell(f"{at.client.name} is killed")
        at.client.kill()


def _fail_attempt(at: Moment) -> None:
    assert isinstance(at.entity, attempt.Attempt)
    request = p.FailApplicationAttemptRequest(at.entity.id)
    if at.world.manager.rm:
        at.tell(f"an operator fails {at.world.name_of(at.entity.id)}")
        with suppress(ApplicationNotFoundError, ApplicationAttemptNotFoundError):
            at.world.manager.try_call(lambda rm: rm.client.fail_application_attempt(request))


def _restart_manager(at: Moment) -> None:
    if at.world.manager.rm:
        outage = at.world.beats(at.luck, 3)
        at.tell(f"the ResourceManager crashes, and is back after {outage} ms")
        at.world.manager.crash(outage)


_OF_NODES = {"node": 0.02, "attempt": 0.003, "container": 0.002}
_MISHAPS: Mapping[Fault, tuple[Callable[[Moment], None], Mapping[str, float]]] = {
    Fault.MASTER_CRASH: (_crash_master, {"attempt": 0.015, "container": 0.005}),
    Fault.MASTER_HANG: (_hang_master, {"attempt": 0.015, "nm-container": 0.003}),
    Fault.NODE_LOSS: (_lose_node, _OF_NODES),
    Fault.NODE_UNHEALTHY: (_sicken_node, _OF_NODES),
    Fault.NODE_RESTART: (_restart_node, _OF_NODES),
    Fault.NODE_SHUTDOWN: (_shut_node_down, _OF_NODES),
    Fault.DECOMMISSION: (_decommission, _OF_NODES),
    Fault.DUPLICATE: (_echo, _OF_NODES),
    Fault.PREEMPTION: (_preempt, {"attempt": 0.01, "container": 0.015}),
    Fault.KILL: (_kill, {"app": 0.01, "attempt": 0.01, "nm-container": 0.003, "nm-app": 0.003}),
    Fault.FAILED_ATTEMPT: (_fail_attempt, {"attempt": 0.015}),
    Fault.RM_RESTART: (_restart_manager, {"app": 0.008, "attempt": 0.008, "container": 0.002}),
}
