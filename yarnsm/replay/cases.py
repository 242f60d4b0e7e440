"""What is remembered of each application and node, in case a cause is wanted for it.

A cause is a function of one case, of the `Uptime` that its histories point to, and of the nodes'
cases. Unless the caller keeps an id, its case holds only the lives of the application and its
attempts and whatever went wrong, and forgets the former once the application has succeeded.
"""

from __future__ import annotations

from attrs import define, field

from yarnsm.replay.ids import owner_of
from yarnsm.replay.records import Detail, History, Uptime

OWNERS_MACHINES = frozenset({"app", "attempt", "node"})
TROUBLED_STATES = frozenset({"EXPIRED", "LOCALIZATION_FAILED", "EXITED_WITH_FAILURE"})
"""Those that bring a container into its application's case."""
TROUBLES = frozenset({"over-limit", "preempted", "exited"})
"""The kinds of detail that do."""
_OUTCOME = ("state", "finalStatus", "diagnostics")


@define
class Case:
    id: str
    lives: list[History] = field(factory=list)
    details: list[Detail] = field(factory=list)
    uptimes: list[Uptime] = field(factory=list)
    """For a node, those of its NodeManager."""


class Cases(dict[str, Case]):
    def of(self, id: str) -> Case:
        owner = owner_of(id)
        if (case := self.get(owner)) is None:
            case = self[owner] = Case(owner)
        return case

    def enter(self, id: str, life: History) -> None:
        if not life.filed:
            life.filed = True
            self.of(id).lives.append(life)

    def close(self, summary: Detail) -> None:
        """Keep only what the cause of an application that has ended can need."""
        if summary.get("finalStatus") == "SUCCEEDED":
            self._forget(summary.id)
            return
        case = self.of(summary.id)
        spare = set() if summary.get("state") == "KILLED" else {"accepted", "activated", "lifetime"}
        if any(detail.kind == "failed" for detail in case.details):
            spare.add("audited")
        told = tuple(field for field in summary.fields if field[0] in _OUTCOME)
        case.details = [detail for detail in case.details if detail.kind not in spare]
        case.details.append(summary._replace(fields=told))

    def _forget(self, id: str) -> None:
        """All but what befell its containers."""
        if case := self.get(id):
            for life in case.lives:
                life.filed = life.steps[-1].machine not in OWNERS_MACHINES
            case.lives = [life for life in case.lives if life.filed]
            case.details = [detail for detail in case.details if detail.kind in TROUBLES]
            if not (case.lives or case.details):
                del self[id]
