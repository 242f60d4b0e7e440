"""What our two drivers share: an answer in the same form as the referee's."""

from tests.conformance.player import INVALID, Answer
from yarnsm.hosting import YarnError
from yarnsm.machine import Outcome


class Driver:
    """A subclass has a `clock`, and a method for each kind of call."""

    def __init__(self):
        self._transitions = []

    def play(self, call):
        time = self.clock.now()
        try:
            outcome = self.perform(call) or {}
        except YarnError as error:
            outcome = {"error": error.hadoop_name.rpartition(".")[2], "message": str(error)}
        except Exception as error:  # a difference like any other, and the run goes on
            outcome = {"error": f"Python's {error!r}"}
        transitions, self._transitions = self._transitions, []
        return Answer(time=time, transitions=transitions, **outcome)

    def perform(self, call):
        request = () if call.request is None else (call.request,)
        return getattr(self, call.kind)(*request, **call.details)

    def trace(self, entity, step):
        target = INVALID if step.outcome is Outcome.INVALID else step.target.name
        self._transitions.append(
            (step.machine, str(step.id), step.event.name, step.source.name, target)
        )
