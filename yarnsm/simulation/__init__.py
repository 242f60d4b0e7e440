"""A whole cluster in virtual time, with faults: the real hosts, and simulated processes."""

from yarnsm.simulation.recorded import read_workload
from yarnsm.simulation.results.summary import BrokenInvariantError, Failure, Result, Spread
from yarnsm.simulation.run import simulate
from yarnsm.simulation.workload import Job, Task, Workload

__all__ = [
    "BrokenInvariantError",
    "Failure",
    "Job",
    "Result",
    "Spread",
    "Task",
    "Workload",
    "read_workload",
    "simulate",
]
