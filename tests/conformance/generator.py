"""Seeded random scenarios.

Calls chosen blindly would hardly ever get an application running. So the author watches Hadoop's
transitions (never ours) and mostly picks a call that suits them, and now and then one that doesn't.
"""

import random
from collections import defaultdict

from tests.conformance.player import INVALID
from tests.conformance.scenarios.openings import RECOVERY, reports
from tests.conformance.script import scenario
from tests.conformance.steps import client, cluster, master, tracker
from tests.conformance.steps.ids import shorten

SEEDS = range(240)
_MOVES = 45
_APPS = 2
_HOSTS = "host1", "host2"
_EXITS = 0, 0, 1, 1, 137, -100, -102, -104
_HOLDS = "APP_NEW_SAVED", "APP_UPDATE_SAVED", "ATTEMPT_NEW_SAVED", "ATTEMPT_UPDATE_SAVED"
_ACTIVE = "RUNNING", "UNHEALTHY", "DECOMMISSIONING"
_UNDER_WAY = "SCHEDULED", "ALLOCATED", "LAUNCHED", "RUNNING", "FINISHING"


def blank(seed):
    """The scenario that `Author(seed)` fills with steps."""
    settings = {"yarn.resourcemanager.am.global.max-attempts": 3}
    return scenario(f"random-{seed}", settings=settings | (RECOVERY if _restarts(seed) else {}))


def _restarts(seed):
    """Only some do, because Hadoop's store on disk makes a run ten times as slow."""
    return seed % 4 == 0


class Author:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._restarts = _restarts(seed)
        self._states = defaultdict(dict)
        self._placed_on = {}
        self._processes = {host: [] for host in _HOSTS}
        self._apps = 0
        self._holding = False
        self._draining = False

    def sees(self, step, answer):
        for machine, name, event, _, target in answer.transitions:
            if target != INVALID:
                self._states[machine][shorten(name)] = target
            if (machine, event) == ("container", "START"):
                self._placed_on[shorten(name)] = step.args[0]

    def __iter__(self):
        yield from map(tracker.join, _HOSTS)
        for _ in range(_MOVES):
            moves, weights = zip(*self._moves(), strict=True)
            yield from self._random.choices(moves, weights)[0]()
        yield cluster.release()
        yield from self._look()
        yield client.list_apps()

    def _moves(self):
        """Each move that has something to act on now, with its weight."""
        live = self._in("attempt", *_UNDER_WAY)
        if self._apps < _APPS:
            yield self._submit, 2 if live else 30
        yield self._heartbeat, 14
        yield self._upset_node, 3
        yield self._hold_or_release, 5 if self._holding else 2
        if self._restarts:
            yield self._restart, 2
        if live:
            yield self._advance_master, 30
        if self._states["attempt"]:
            yield self._call_at_any_time, 6
            yield self._look, 2
        if self._in("container", "ALLOCATED", "ACQUIRED", "RUNNING"):
            yield self._upset_container, 3

    def _submit(self):
        self._apps += 1
        options = {
            "max_attempts": self._pick(1, 2, 3),
            "keep_containers": self._chance(0.3),
            "unmanaged": self._chance(0.12),
        }
        yield client.submit(self._apps, **options)
        if self._chance(0.05):
            yield client.kill(self._apps)

    def _advance_master(self):
        attempt = self._pick(*self._in("attempt", *_UNDER_WAY))
        match self._states["attempt"][attempt]:
            case "ALLOCATED":
                yield (cluster.launch_failed if self._chance(0.1) else cluster.launched)(attempt)
            case "LAUNCHED":
                yield master.register(attempt)
            case "RUNNING" if self._chance(0.1):
                yield master.unregister(attempt, self._pick("SUCCEEDED", "FAILED"))
            case "RUNNING":
                yield self._allocate(attempt)
            case _:
                yield from self._heartbeat()

    def _allocate(self, attempt):
        options = {"progress": self._pick(0, 0.25, 0.5)}
        tasks = self._in("container", "ACQUIRED", "RUNNING")
        if self._chance(0.4):
            options["ask"] = self._pick(1, 2)
        if tasks and self._chance(0.15):
            options["release"] = [self._pick(*tasks)]
        if self._chance(0.1):
            options["skew"] = self._pick(-1, -1, -2, 1)
        return master.allocate(attempt, **options)

    def _call_at_any_time(self):
        attempt = self._pick(*self._states["attempt"])
        app = int(attempt.partition(".")[0])
        yield self._pick(
            client.kill(app),
            client.fail_attempt(attempt),
            master.register(attempt),
            master.unregister(attempt),
            self._allocate(attempt),
            cluster.launched(attempt),
            cluster.expire_master(attempt),
        )

    def _heartbeat(self, host=None, **options):
        host = host or self._pick(*_HOSTS)
        if self._states["node"].get(host) not in _ACTIVE and self._chance(0.7):
            yield self._join(host)
            return
        processes = self._processes[host]
        for container in self._in("container", "ACQUIRED"):
            here = self._placed_on.get(container) == host
            if here and container not in processes and self._chance(0.8):
                processes.append(container)
        if processes and self._chance(0.3):
            ending = processes.pop(self._random.randrange(len(processes)))
            if self._chance(0.9):  # or else it vanishes without a word
                options["exited"] = {ending: self._pick(*_EXITS)}
        yield tracker.heartbeat(host, running=list(processes), **options)

    def _join(self, host):
        if self._chance(0.3):
            self._processes[host].clear()
        processes = list(self._processes[host])
        apps = sorted({int(container.split(".")[-3]) for container in processes})
        return tracker.join(host, apps=apps, running=processes)

    def _upset_node(self):
        host = self._pick(*_HOSTS)
        match self._pick("ill", "ill", "skew", "join", "expire", "leave", "drain"):
            case "ill":
                yield from self._heartbeat(host, healthy=False)
            case "skew":
                yield from self._heartbeat(host, skew=self._pick(-1, -1, 1))
            case "join":
                yield self._join(host)
            case "expire":
                yield cluster.expire_node(host)
            case "leave":
                yield tracker.leave(host)
            case "drain":
                # Always the same host: Hadoop applies one refresh to all excluded hosts.
                self._draining = not self._draining
                drain = cluster.decommission("host2", self._pick(None, 3600, 3600))
                yield drain if self._draining else cluster.recommission("host2")

    def _upset_container(self):
        container = self._pick(*self._in("container", "ALLOCATED", "ACQUIRED", "RUNNING"))
        unused = self._states["container"][container] == "ACQUIRED"
        yield (cluster.expire_container if unused else cluster.preempt)(container)

    def _hold_or_release(self):
        self._holding = not self._holding
        yield cluster.hold(self._pick(*_HOLDS)) if self._holding else cluster.release()

    def _restart(self):
        self._states.clear()
        self._holding = self._draining = False
        yield cluster.restart()

    def _look(self):
        if attempts := list(self._states["attempt"]):
            yield from reports(self._pick(*attempts))
        yield client.list_nodes()

    def _in(self, machine, *states):
        return [id for id, state in self._states[machine].items() if state in states]

    def _pick(self, *choices):
        return self._random.choice(choices)

    def _chance(self, probability):
        return self._random.random() < probability
