"""A busy cluster that is killed again and again, and writes down what its users were told.

Run as `python crashing.py FOLDER SEED KILLS STORE`. Each life is a fork, to save importing again.
"""

import json
import os
import random
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from yarnsm import AMRMClient, NodeManager, ResourceManager, Settings
from yarnsm import protocol as p
from yarnsm.hosting import (
    ApplicationAttemptNotFoundError,
    ContainerRequest,
    Exit,
    NodeLauncher,
    SQLiteStore,
    VirtualClock,
)
from yarnsm.lifecycles import app
from yarnsm.lifecycles.effects import SaveApplication
from yarnsm.records import ContainerLaunchContext, NodeId, Resource

SETTINGS = Settings(master_expiry=5000, recovery_wait=1000, max_attempts=3)
ENDINGS = ("FINISHED", "FAILED", "KILLED")
UNACKNOWLEDGED = ("NEW", "NEW_SAVING")


class WriteBehindStore(SQLiteStore):
    """Faulty: it says that a batch is written, and writes it with the next."""

    behind = ()

    def write(self, changes):
        super().write(self.behind)
        self.behind = changes


class EndlessStore(SQLiteStore):
    """Faulty: it drops every ending."""

    def write(self, changes):
        super().write([c for c in changes if isinstance(c, SaveApplication) and not c.stored.state])


class Fuse:
    """Sends SIGKILL at the nth step of an engine, or before, during or after the nth commit."""

    def __init__(self, place, dice):
        self._place = place
        self._left = dice.randrange(1, 600 if place == "step" else 25)
        self._delay = dice.uniform(0, 0.002)

    def reach(self, place):
        self._left -= place == self._place
        if self._left == 0 and place == self._place == "during":
            threading.Timer(self._delay, os.kill, (os.getpid(), signal.SIGKILL)).start()
        elif self._left == 0 and place == self._place:
            os.kill(os.getpid(), signal.SIGKILL)

    def wire(self, store):
        write = store.write

        def fused(changes):
            self.reach("before")
            self.reach("during")
            write(changes)
            self.reach("after")

        store.write = fused
        return store


class Pretender:
    """An executor whose masters run until told, and whose tasks end at once."""

    def __init__(self, started):
        self._started, self._exits = started, []

    def start(self, container, context):
        if context.command:
            self.exit(container.id, 0)
        else:
            self._started(container, self)

    def exit(self, container_id, code):
        self._exits.append(Exit(container_id, code))

    def stop(self, container_id, grace):
        self.exit(container_id, 143)

    def poll(self):
        exits, self._exits = {each.container_id: each for each in self._exits}, []
        return exits.values()

    def clean_up(self, container_id):
        pass


class Life:
    def __init__(self, number, store, diary, place):
        self.dice, self.diary = random.Random(number), diary
        self.clock = VirtualClock(1_700_000_000_000 + number * 3_600_000)
        self.nodes, self.masters = {}, {}
        fuse = Fuse(place, self.dice)
        self.rm = rm = ResourceManager(
            SETTINGS, store=fuse.wire(store), clock=self.clock, launcher=NodeLauncher(self.nodes)
        )
        self.note("started", known=list(map(str, rm.engine.apps)))
        self.live = list(rm.engine.apps)
        for ending in ENDINGS:
            rm.engine.on_enter(app.State[ending], lambda a, step: self.note("ended", id=str(a.id)))
        rm.engine.on_step(lambda entity, step: fuse.reach("step"))
        for node_id in (NodeId("a", 1), NodeId("b", 1)):
            self.nodes[node_id] = NodeManager(
                rm.tracker, node_id, Resource(32768, 32), Pretender(self.adopt), clock=self.clock
            )

    def note(self, what, **details):
        os.write(self.diary, json.dumps({"what": what, **details}).encode() + b"\n")

    def adopt(self, container, executor):
        self.masters[container.id] = AMRMClient(self.rm.master, container.id.attempt_id), executor

    def turn(self, *, submitting):
        self.clock.advance(1000)
        self.look()
        if submitting:
            self.live.append(self.rm.submit("job"))
            self.look()
            if self.dice.random() < 0.2:
                victim = self.dice.choice(self.live)
                self.rm.client.force_kill_application(p.KillApplicationRequest(victim))
        for node in self.nodes.values():
            node.heartbeat()
        for container_id, (master, executor) in list(self.masters.items()):
            code = 1  # if its attempt has gone
            with suppress(ApplicationAttemptNotFoundError):
                code = self.act(master)
            if code is not None:
                del self.masters[container_id]
                executor.exit(container_id, code)
            self.look()

    def act(self, master):
        """One heartbeat of a master, and its exit code if it is done."""
        if master.node_count is None:
            master.register()
            master.add_request(ContainerRequest(Resource(1024, 1)))
        news = master.allocate()
        for task in news.allocated_containers:
            self.nodes[task.node_id].start_container(task, ContainerLaunchContext(["task"]))
        if news.completed_container_statuses and master.unregister():
            return 0
        return 1 if self.dice.random() < 0.1 else None

    def look(self):
        for report in map(self.rm.report, list(self.live)):
            app_id, state = report.application_id, report.state.name
            if state in ENDINGS:
                self.live.remove(app_id)
                self.note("shown", id=str(app_id), ending=[state, report.final_status.name])
            elif state not in UNACKNOWLEDGED:
                self.note("acknowledged", id=str(app_id))


def main(folder, seed, kills, store_class):
    diary = os.open(folder / "diary", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    places = ("step", "before", "during", "after")
    lives = range(seed * kills, (seed + 1) * kills)
    for number in lives:
        if not (child := os.fork()):
            life = Life(number, store_class(folder / "state.db"), diary, places[number % 4])
            while True:
                life.turn(submitting=True)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status == -signal.SIGKILL, f"life {number} ended with {status}"
    last = Life(lives.stop, store_class(folder / "state.db"), diary, place=None)
    for _ in range(100):
        last.turn(submitting=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:4]), globals()[sys.argv[4]])
