"""A leaf queue's applications: which are active, and in what order they are served."""

from __future__ import annotations

import heapq
from collections import defaultdict
from math import log, log1p

from attrs import define, field

from yarnsm._floats import float32
from yarnsm.hosting.scheduling.capacity import notes
from yarnsm.hosting.scheduling.capacity.entries import Entry
from yarnsm.hosting.scheduling.capacity.queues import Queue
from yarnsm.hosting.scheduling.capacity.users import Users
from yarnsm.hosting.scheduling.ranked import Rank, Ranked
from yarnsm.records import Resource
from yarnsm.records.resources import NOTHING


@define(eq=False)
class _Alike:
    """Pending applications of one user, partition and size. If one can't start, none can."""

    entries: Ranked[Entry] = field(factory=Ranked)
    untold: dict[Entry, None] = field(factory=dict)
    why: tuple[str, str, Resource, Resource, Resource, Resource] | None = None

    def note(self) -> str:
        return notes.not_activated(*self.why) if self.why else ""


class Leaf:
    def __init__(self, queue: Queue) -> None:
        self.queue, self.tree, self.users = queue, queue.tree, Users(queue)
        self.entries: dict[Entry, None] = {}
        self.attempts = 0
        self.active: dict[Entry, None] = {}
        self.wanting: Ranked[Entry] = Ranked()
        """The active ones that ask for something, or have yet to be considered."""
        self.current_limit = NOTHING
        """The most that it could hold, given the other queues, when it was last looked at."""
        self._pending: dict[tuple[str, str, Resource], _Alike] = {}
        self.masters: dict[str, Resource] = defaultdict(Resource)

    @property
    def max_apps(self) -> int:
        config, shared = self.queue.config, self.tree.config
        per_queue = shared.max_apps_per_queue
        base = min(per_queue, shared.max_apps) if per_queue > 0 else shared.max_apps
        if config.max_apps >= 0:
            return config.max_apps
        is_absolute = config.capacity[""].resource != NOTHING
        if not self.tree.total.memory or (per_queue > 0 and not is_absolute):
            return base
        return max(int(float32(base * s.absolute_capacity)) for s in self.queue.shares.values())

    @property
    def max_apps_per_user(self) -> int:
        config, most = self.queue.config, self.max_apps
        share = float32(float32(most * float32(config.user_limit / 100)) * config.user_limit_factor)
        return most if config.user_limit_factor == -1 else min(most, int(share))

    def add(self, entry: Entry) -> None:
        """Take an attempt that may run, and activate it if there is room for its master."""
        self.users.count(entry.app.user, pending=1)
        alike = self._pending.setdefault(_likeness(entry), _Alike())
        alike.entries.put(entry, _turn(entry))
        alike.untold[entry] = None
        if self.tree.total.memory:
            self.activate()
        else:
            self._hold_back(alike, notes.NO_NODES, entry, self.master_limit(entry.master_partition))

    def remove(self, entry: Entry) -> None:
        if entry.active:
            entry.active = False
            del self.active[entry]
            self.wanting.discard(entry)
            self._count_master(entry, -1)
        else:
            self._unlist(entry)
            self.users.count(entry.app.user, pending=-1)
        for holder in self, self.users.by_name.get(entry.app.user):
            if holder and holder.masters[entry.master_partition] == NOTHING:
                del holder.masters[entry.master_partition]
        self.activate()
        self.wake()

    def reorder(self, entry: Entry) -> None:
        if entry.active:
            if entry.pending or not entry.considered:
                self.wanting.put(entry, self.rank(entry))
            else:
                self.wanting.discard(entry)
        elif entry.runnable:
            self._pending[_likeness(entry)].entries.put(entry, _turn(entry))

    def wake(self) -> None:
        """Have it looked at again, after any change."""
        self.queue.requeue(wants=self.tree.cluster.usage(self.queue.path).pending_containers > 0)

    def rank(self, entry: Entry) -> Rank:
        config, app = self.queue.config, entry.app
        if not config.fair:
            return entry.arrival
        usage = self.tree.cluster.usage(app, None, None)
        used: float = usage.used.memory
        if config.weighs_by_size and used:
            used /= log1p(used + usage.pending.memory) / log(2)
        return used, app.start_time, app.id.cluster_timestamp, app.id.id

    def in_order(self) -> list[Entry]:
        return sorted(self.active, key=self.rank)

    def master_limit(self, partition: str) -> Resource:
        tree, usable = self.tree, self.queue.share(partition).guarantee
        if not partition and tree.calculator.fits(usable, self.current_limit):
            usable = self.current_limit
        share = self.queue.config.master_share.get(partition, 0.0)
        return tree.calculator.scale_up(usable, share, tree.step)

    def activate(self) -> None:
        """Activate pending applications in turn, as far as the limits on masters allow."""
        fits, turns = self.tree.calculator.fits, [_first(each) for each in self._pending.values()]
        heapq.heapify(turns)
        limits, users_limits = dict[str, Resource](), dict[str, Resource]()
        while turns:
            _, entry, alike = heapq.heappop(turns)
            name, partition, size = _likeness(entry)
            limit = limits.get(partition) or limits.setdefault(
                partition, self.master_limit(partition)
            )
            is_first = not self.active or self.masters[partition] == NOTHING
            if not (is_first or fits(self.masters[partition] + size, limit)):
                self._hold_back(alike, notes.QUEUE_LIMIT, entry, limit)
                continue
            if partition not in users_limits:  # as in Hadoop, the first user's holds for all
                users_limits[partition] = self.users.master_limit(name, partition, limit)
            users_own = self.users.by_name[name].masters[partition]
            if not (is_first or fits(users_own + size, users_limits[partition])):
                self._hold_back(alike, notes.USER_LIMIT, entry, limit)
                continue
            self._start(entry)
            if alike.entries:
                heapq.heappush(turns, _first(alike))

    def headroom(self, entry: Entry) -> Resource:
        if not entry.considered:
            return NOTHING
        rooms = (self._headroom(entry.app.user, each) for each in entry.partitions or [""])
        room = sum(rooms, NOTHING)
        return room if room.memory >= 0 else Resource(0, room.vcores, room.custom)

    def pending_within_limits(self, partition: str) -> tuple[Resource, Resource]:
        """Return what its users could be given, with and without what is reserved for them."""
        asked: dict[str, list[Resource]] = defaultdict(lambda: [NOTHING, NOTHING])
        for entry in self.wanting:
            usage, sums = self.tree.cluster.usage(entry.app, None, partition), asked[entry.app.user]
            sums[0] += usage.pending
            sums[1] += (usage.pending - usage.reserved).maximum(NOTHING)
        gross = net = NOTHING
        for name, sums in asked.items():
            room = self.users.limit(name, partition) - self.users.held(name, partition)
            gross += room.maximum(NOTHING).minimum(sums[0])
            net += room.maximum(NOTHING).minimum(sums[1])
        return gross, net

    def _headroom(self, name: str, partition: str) -> Resource:
        tree, size = self.tree, self.tree.size_of(partition)
        most = self.queue.share(partition).maximum if partition else self.current_limit
        users_own = self.users.limit(name, partition) - self.users.held(name, partition)
        room = users_own.minimum(most - self.queue.held(partition)).maximum(NOTHING)
        free = size - tree.root.held(partition)
        return tree.calculator.smaller(free, tree.calculator.round_down(room, tree.step), size)

    def _start(self, entry: Entry) -> None:
        self._unlist(entry)
        entry.active, self.active[entry] = True, None
        self._count_master(entry, 1)
        self.users.count(entry.app.user, pending=-1)
        if entry.recovered and entry.pending:  # its master asked again before any node was back
            self.users.start_asking(entry.app.user, entry.app)
        self.reorder(entry)
        note = notes.activated(str, self.queue, entry.master_partition)
        entry.say("activated", note, self.tree.cluster)

    def _count_master(self, entry: Entry, times: int) -> None:
        size, partition = entry.master_size * times, entry.master_partition
        self.masters[partition] += size
        self.users.count(entry.app.user, active=times).masters[partition] += size

    def _unlist(self, entry: Entry) -> None:
        alike = self._pending[_likeness(entry)]
        alike.entries.discard(entry)
        alike.untold.pop(entry, None)
        if not alike.entries:
            del self._pending[_likeness(entry)]

    def _hold_back(self, alike: _Alike, why: str, first: Entry, limit: Resource) -> None:
        name, partition, size = _likeness(first)
        users_limit = self.users.master_limit(name, partition, limit)
        alike.why = why, partition, size, limit, users_limit, self.masters[partition]
        for entry in alike.untold:
            entry.say(why, alike.note, self.tree.cluster)
        alike.untold.clear()


def _likeness(entry: Entry) -> tuple[str, str, Resource]:
    return entry.app.user, entry.master_partition, entry.master_size


def _turn(entry: Entry) -> Rank:
    return not entry.recovered, *entry.arrival


def _first(alike: _Alike) -> tuple[Rank, Entry, _Alike]:
    entry = next(iter(alike.entries))
    return _turn(entry), entry, alike
