"""The users of one leaf queue, and how much of it each may hold."""

from __future__ import annotations

from collections import Counter, defaultdict

from attrs import define, field

from yarnsm._floats import float32
from yarnsm.hosting.scheduling.capacity.queues import Queue
from yarnsm.records import Resource
from yarnsm.records.resources import NOTHING


@define(eq=False)
class User:
    pending_apps: int = 0
    active_apps: int = 0
    masters: dict[str, Resource] = field(factory=lambda: defaultdict(Resource))
    ratios: dict[str, float] = field(factory=dict)
    """What they hold, as a share of each partition."""


class Users:
    def __init__(self, queue: Queue) -> None:
        self._queue, self._tree = queue, queue.tree
        self.by_name: dict[str, User] = {}
        self.asking: dict[str, set[object]] = {}
        """The applications that ask for something, by user. These users share the queue."""
        self._ratios: dict[str, float] = defaultdict(float)
        self._limits: dict[tuple[str, bool], Resource] = {}
        self._kinds = Counter[bool]()
        self._only_pending = 0

    def held(self, name: str, partition: str) -> Resource:
        return self._tree.cluster.usage(self._queue.path, name, partition).held

    def count(self, name: str, *, pending: int = 0, active: int = 0) -> User:
        """Change how many applications a user has, and forget one who has none."""
        user = self.by_name.get(name) or self.by_name.setdefault(name, User())
        self._kinds[user.pending_apps > 0 and not user.active_apps] -= 1
        user.pending_apps += pending
        user.active_apps += active
        self._kinds[user.pending_apps > 0 and not user.active_apps] += 1
        if not (user.pending_apps or user.active_apps):
            for partition, ratio in self.by_name.pop(name).ratios.items():
                self._ratios[partition] = float32(self._ratios[partition] - ratio)
        return user

    def start_asking(self, name: str, app: object) -> bool:
        """Count a user among those who share the queue, unless they have nothing active."""
        if not ((user := self.by_name.get(name)) and user.active_apps):
            return False
        if name not in self.asking:
            self._limits.clear()
        self.asking.setdefault(name, set()).add(app)
        return True

    def stop_asking(self, name: str, app: object) -> None:
        if apps := self.asking.get(name):
            apps.discard(app)
            if not apps:
                del self.asking[name]
                self._limits.clear()

    def note_held(self, name: str, partition: str) -> None:
        """Keep the sum of the users' shares as Hadoop does, with the same rounding errors."""
        if user := self.by_name.get(name):
            size = self._tree.size_of(partition)
            ratio = (
                self._tree.calculator.ratio(self.held(name, partition), size) if size.memory else 0
            )
            if change := float32(ratio - user.ratios.get(partition, 0.0)):
                user.ratios[partition] = ratio
                self._ratios[partition] = float32(self._ratios[partition] + change)
                self._limits.clear()

    def recount(self) -> None:
        self._ratios.clear()
        self._limits.clear()
        for name, user in self.by_name.items():
            user.ratios.clear()
            for partition in self._tree.cluster.partitions:
                self.note_held(name, partition)

    def limit(self, name: str, partition: str, *, borrowing: bool = False) -> Resource:
        """Return what a user may hold before their last container."""
        if (limit := self._limits.get((partition, borrowing))) is None:
            limit = self._limits[partition, borrowing] = self._limit(partition, borrowing)
            self._only_pending = self._kinds[True]
        return self._weighted(name, limit)

    def is_deadlocked(self, partition: str, limit: Resource) -> bool:
        """Return whether users whose applications can't start keep all the others from going on.

        As in Hadoop, a user is still counted after their last active application has ended. That
        can leave the others' masters alone above their limit, and in Hadoop they wait for ever.
        """
        active = {name: user for name, user in self.by_name.items() if user.active_apps}
        calculator, total = self._tree.calculator, self._tree.total
        return active.keys() < self.asking.keys() and all(
            calculator.exceeds(held := self.held(name, partition), limit, total)
            and calculator.fits(held, user.masters.get(partition, NOTHING))
            for name, user in active.items()
        )

    def peek_at_limit(self, name: str, partition: str) -> Resource:
        """Like `limit`, but it keeps nothing, since what is kept bears on later decisions."""
        kept = self._limits.get((partition, False))
        return self._weighted(name, kept or self._limit(partition, borrowing=False))

    def _weighted(self, name: str, limit: Resource) -> Resource:
        if (weight := self._queue.config.user_weights.get(name)) is None:
            return limit
        return self._tree.calculator.scale_down(limit, weight, self._tree.step)

    def master_limit(self, name: str, partition: str, queues_limit: Resource) -> Resource:
        tree, config = self._tree, self._queue.config
        share, sharing = (
            config.master_share.get(partition, 0.0),
            len(self.asking) + self._only_pending,
        )
        if config.user_limit_factor != -1:
            own = max(float32(config.user_limit / 100), float32(1 / max(sharing, 1)))
            own = min(float32(own * config.user_weights.get(name, 1.0)), 1.0)
            share = float32(float32(share * own) * config.user_limit_factor)
        limit = tree.calculator.scale_up(self._queue.share(partition).guarantee, share, tree.step)
        return tree.calculator.smaller(limit, queues_limit, tree.total)

    def _limit(self, partition: str, borrowing: bool) -> Resource:
        tree, config, share = self._tree, self._queue.config, self._queue.share(partition)
        calculator, step, size = tree.calculator, tree.step, tree.size_of(partition)
        guarantee = calculator.larger(share.guarantee, step, size)
        consumed = calculator.scale_up(size, self._ratios[partition], step)
        current = guarantee if calculator.exceeds(guarantee, consumed, size) else consumed + step
        used, weights = step, 0.0
        for name in self.asking.keys() & self.by_name.keys():
            used += self.held(name, partition)
            weights += config.user_weights.get(name, 1.0)
        even = calculator.divide_up(used, weights)
        least = calculator.each(lambda n, _: -(-n // 100), current * config.user_limit, NOTHING)
        if borrowing:
            most = size
        elif config.user_limit_factor == -1 or share.guarantee == NOTHING:
            most = calculator.round_down(share.maximum, step)
        else:
            most = guarantee * config.user_limit_factor
        limit = calculator.smaller(calculator.larger(even, least, size), most, size)
        return calculator.round_up(limit, step)
