"""The queues and applications of one run, kept in step with the cluster."""

from __future__ import annotations

from yarnsm.hosting.scheduling.capacity import admission, building, describing, sizes
from yarnsm.hosting.scheduling.capacity.config import Config, reserved_queue
from yarnsm.hosting.scheduling.capacity.entries import Entry
from yarnsm.hosting.scheduling.capacity.leaf import Leaf
from yarnsm.hosting.scheduling.capacity.preemption import Preemption
from yarnsm.hosting.scheduling.capacity.queues import Queue, Tree
from yarnsm.hosting.scheduling.scheduler import QueueRules
from yarnsm.lifecycles.app import App
from yarnsm.lifecycles.attempt import Attempt
from yarnsm.records import ExecutionType, Resource

_EXPIRED = "Application killed due to expiry of reservation queue {}."
_FEW_QUEUES = 100
"""With more, sizes are worked out when they are next needed, and not for each node that joins."""


class State:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.preemption = tree, Preemption(tree)
        self.entries: dict[App, Entry] = {}
        self.opportunists: dict[App, None] = {}
        """Those that ask for opportunistic containers, which no queue counts."""
        self._parallel = admission.Parallel(tree)
        self._rules: dict[Queue, QueueRules] = {}
        self._is_stale = False
        self.configure(tree.config)

    def configure(self, config: Config) -> None:
        self.tree.config = config
        self.tree.root = building.build(self.tree, config.root, None)
        self.tree.index()
        self.resize()
        self._parallel.release()

    def note_nodes(self) -> None:
        self._is_stale = True
        if len(self.tree.by_path) <= _FEW_QUEUES:
            self.resize()

    def up_to_date(self) -> State:
        if self._is_stale:
            self.resize()
        return self

    def resize(self) -> None:
        self._is_stale, self._rules = False, {}
        sizes.resize(self.tree)
        if plans := [each for each in self.tree.by_path.values() if each.config.plan]:
            for plan in plans:
                self._follow(plan)
            sizes.resize(self.tree)
        self._settle(self.tree.root, self.tree.total)
        self.preemption.watch()

    def rules_of(self, name: str) -> QueueRules | None:
        if (queue := self.tree.find(name)) is None:
            return None
        return self._rules.get(queue) or self._rules.setdefault(
            queue, describing.queue_rules(queue)
        )

    def add(self, app: App) -> None:
        self.entries[app] = entry = Entry(app, admission.recovered_leaf(app, self.tree), app.queue)
        self._enter(entry)
        for queue in entry.leaf.queue.upwards():
            queue.history["submitted"] += 1

    def change(self, app: App) -> None:
        entry = self.entries[app]
        if app.queue != entry.queue_name:
            entry.queue_name = app.queue
            self._move(entry, admission.recovered_leaf(app, self.tree))
        elif entry.attempt:
            entry.leaf.reorder(entry)

    def remove(self, app: App) -> None:
        entry = self.entries.pop(app)
        self._end(entry)
        self._leave(entry)
        for queue in entry.leaf.queue.upwards():
            queue.history[str(app.public_state)] += 1

    def begin(self, attempt: Attempt) -> None:
        entry = self.entries[attempt.app]
        self._end(entry)
        entry.begin(attempt)
        self._parallel.add(entry)
        for partition in self.tree.cluster.partitions:  # it may have inherited containers
            entry.leaf.users.note_held(attempt.app.user, partition)

    def end(self, attempt: Attempt) -> None:
        if (entry := self.entries[attempt.app]).attempt is attempt:
            self._end(entry)

    def note_usage(self, app: App, partition: str) -> None:
        entry, cluster = self.entries[app], self.tree.cluster
        leaf, usage = entry.leaf, cluster.usage(app, None, None)
        if usage.pending_containers > entry.pending:
            if not entry.early_asks or {ask.key for ask in cluster.asks(app)} - entry.early_asks:
                self._start_asking(entry)
            entry.note_asking(partition, usage.pending_containers, cluster)
        elif (
            entry.pending
            and not usage.pending_containers
            and entry.attempt
            and not entry.attempt.ended
        ):
            leaf.users.stop_asking(app.user, app)
        if entry.early_asks:
            entry.early_asks &= {ask.key for ask in cluster.asks(app)}
        entry.running |= usage.containers > entry.containers
        entry.pending, entry.containers = usage.pending_containers, usage.containers
        leaf.users.note_held(app.user, partition)
        if entry.active:
            leaf.reorder(entry)
        leaf.wake()
        self.preemption.watch()
        if cluster.settings.opportunistic_containers:
            self.opportunists.pop(app, None)
            if any(a.execution_type == ExecutionType.OPPORTUNISTIC for a in cluster.asks(app)):
                self.opportunists[app] = None

    def _start_asking(self, entry: Entry) -> None:
        is_counted = entry.leaf.users.start_asking(entry.app.user, entry.app)
        asks = () if is_counted else self.tree.cluster.asks(entry.app)
        entry.early_asks = {ask.key for ask in asks}

    def _end(self, entry: Entry) -> None:
        if entry.attempt:
            self._parallel.remove(entry)
            entry.attempt, entry.runnable = None, False
            self.opportunists.pop(entry.app, None)
            self._parallel.release()

    def _enter(self, entry: Entry) -> None:
        entry.leaf.entries[entry] = None
        for queue in entry.leaf.queue.upwards():
            queue.apps += 1
        if entry.leaf.queue.path != entry.app.queue:
            self.tree.cluster.charge_to(entry.app, entry.leaf.queue.path)

    def _leave(self, entry: Entry) -> None:
        del entry.leaf.entries[entry]
        entry.leaf.users.stop_asking(entry.app.user, entry.app)
        for queue in entry.leaf.queue.upwards():
            queue.apps -= 1

    def _move(self, entry: Entry, leaf: Leaf) -> None:
        source, user, partitions = entry.leaf, entry.app.user, self.tree.cluster.partitions
        self._leave(entry)
        self.tree.cluster.charge_to(entry.app, leaf.queue.path)
        for partition in partitions:
            source.users.note_held(user, partition)
        if entry.attempt:
            self._parallel.remove(entry)
        entry.leaf = leaf
        self._enter(entry)
        if entry.attempt:
            self._parallel.add(entry, is_moved=True)
            self._parallel.release()
        if entry.pending:
            self._start_asking(entry)
        for partition in partitions:
            leaf.users.note_held(user, partition)

    def _settle(self, queue: Queue, limit: Resource) -> None:
        """Apply new sizes to a queue and those below it."""
        calculator, step, total = self.tree.calculator, self.tree.step, self.tree.total
        most = queue.share("").maximum
        if leaf := queue.leaf:
            leaf.current_limit = calculator.smaller(calculator.round_down(most, step), limit, total)
            leaf.users.recount()
            leaf.activate()
            for entry in leaf.active:
                entry.considered = True
                leaf.users.limit(entry.app.user, "")
                leaf.reorder(entry)
            leaf.wake()
        spare = calculator.smaller(limit, most, total) - queue.held("")
        for child in queue.children:
            self._settle(child, calculator.round_down(spare + child.held(""), step))

    def _follow(self, plan: Queue) -> None:
        """Give a plan a leaf for each reservation of the moment, and one for what is left."""
        tree, whole = self.tree, describing.bookable(plan)
        booked = {str(id): size for id, size in tree.cluster.booked(plan.path).items()}
        shares = {
            name: tree.calculator.divide(size, whole, tree.total) if whole.memory else 0.0
            for name, size in booked.items()
        }
        scale = max(sum(shares.values()), 1)  # the cluster may have shrunk since they were booked
        shares = {name: share / scale for name, share in shares.items()}
        shares = {admission.default_name(plan): max(1 - sum(shares.values()), 0.0), **shares}
        configs = (reserved_queue(tree.config, plan.config, *each) for each in shares.items())
        before, now = plan.children, [building.build(tree, config, plan) for config in configs]
        building.adopt(plan, now)
        tree.index()
        for ended in (each for each in before if each not in now):
            for entry in list(ended.leaf.entries) if ended.leaf else ():
                self._move(entry, admission.leaf_for(entry.app, plan.path, tree, is_new=False))
                if not plan.config.moves_on_expiry:
                    tree.cluster.kill(entry.app, _EXPIRED.format(ended.config.name))
