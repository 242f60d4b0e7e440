"""Shrink a failing run to a small one that fails in the same way."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from attrs import evolve

from yarnsm.simulation.faults.kinds import HIGH_INTENSITY, Fault
from yarnsm.simulation.invariants.checker import LIVENESS
from yarnsm.simulation.plan import Plan
from yarnsm.simulation.world import World

T = TypeVar("T")
# In actions, not seconds, so that the result is the same on any machine.
_BUDGET = 200_000
_OTHER_SEEDS = 40
_FEW_ENOUGH = 3


class Shrinker:
    def __init__(self, failed: World, run_plan: Callable[[Plan], World]) -> None:
        self._best, self._run_plan = failed, run_plan
        self._actions_left = _BUDGET

    def smallest(self) -> World:
        """Return a failing run with no needless fault, job, task or node, budget permitting."""
        smallest = self._reduce()
        # Faults that only set each other's timing can't be taken out one by one. Another seed with
        # the same kinds of fault often gets there more directly.
        plan = smallest.plan
        holding = filter(smallest.injector.allows, (Fault.DELAY, Fault.SLOW_STORE))
        faults = dict.fromkeys(holding, 1) | dict.fromkeys(
            smallest.injector.injected.values(), HIGH_INTENSITY
        )
        for other in range(1, 1 + _OTHER_SEEDS):
            if len(smallest.injector.injected) <= _FEW_ENOUGH:
                break
            if self._try(evolve(plan, seed=plan.seed + other, faults=faults, only=None)):
                smallest = min(
                    smallest, self._reduce(), key=lambda world: len(world.injector.injected)
                )
        return smallest

    def _reduce(self) -> World:
        before = None
        while before is not self._best:
            before = self._best
            self._drop_jobs()
            self._drop(list(self._best.injector.injected), lambda left: self._with(only=left))
            for name in self._best.plan.jobs:
                self._drop_tasks(name)
            while (fewer := self._best.plan.nodes[:-1]) and self._drop_node(fewer):
                pass
        return self._best

    def _drop_jobs(self) -> None:
        self._drop(list(self._best.plan.jobs.items()), lambda left: self._with(jobs=dict(left)))

    def _drop_tasks(self, name: str) -> None:
        jobs = self._best.plan.jobs
        self._drop(
            jobs[name].tasks,
            lambda left: self._with(jobs={**jobs, name: evolve(jobs[name], tasks=left)}),
        )

    def _drop_node(self, fewer: Sequence[object]) -> bool:
        # With less room, work could stall for a reason that the full run did not have.
        violation = self._best.checker.violation
        return (
            violation is not None
            and violation.invariant != LIVENESS
            and self._try(self._with(nodes=fewer))
        )

    def _drop(self, items: Sequence[T], plan_with: Callable[[Sequence[T]], Plan]) -> None:
        """Take out halves, then quarters, and so on down to single items."""
        size = len(items)
        while size:
            start = 0
            while start < len(items):
                left = [*items[:start], *items[start + size :]]
                if self._try(plan_with(left)):
                    items = left
                else:
                    start += size
            size = min(size // 2, len(items))

    def _with(self, **changes: Any) -> Plan:
        changes.setdefault("only", list(self._best.injector.injected))
        return evolve(self._best.plan, **changes)

    def _try(self, plan: Plan) -> bool:
        if self._actions_left <= 0:
            return False
        world = self._run_plan(plan)
        self._actions_left -= world.loop.actions_taken
        if _kind(world) != _kind(self._best):
            return False
        self._best = world
        return True


def _kind(world: World) -> object:
    violation = world.checker.violation
    return violation and (violation.invariant, violation.signature)
