"""Changes to an attempt that are outside its chart."""

from __future__ import annotations

from yarnsm.lifecycles.attempt.completions import acknowledge
from yarnsm.lifecycles.attempt.entity import Attempt
from yarnsm.lifecycles.context import Context
from yarnsm.lifecycles.inputs import Update
from yarnsm.records import ApplicationAttemptId, record


@record
class _AttemptUpdate(Update[Attempt]):
    machine = "attempt"
    id: ApplicationAttemptId


@record
class NoteLaunch(_AttemptUpdate):
    """Record the scheduler's note on why the master has no container yet."""

    note: str

    def apply(self, attempt: Attempt, ctx: Context) -> None:
        attempt.launch_note = self.note


@record
class DeliverCompletions(_AttemptUpdate):
    """Acknowledge the completions that the master was last sent, and send it the rest."""

    def apply(self, attempt: Attempt, ctx: Context) -> None:
        app = attempt.app
        acknowledge(app.unacknowledged_completions, ctx)
        app.unacknowledged_completions += app.completions
        app.completions.clear()
