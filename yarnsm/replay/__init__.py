"""Check logs against YARN's tables: Hadoop's own, the engine's, or another scheduler's."""

from yarnsm.replay._explain import explain
from yarnsm.replay._replay import replay
from yarnsm.replay.result import (
    Application,
    Cause,
    Delay,
    Evidence,
    Explanation,
    Failures,
    Finding,
    Input,
    Result,
    Step,
    Stuck,
)

__all__ = [
    "Application",
    "Cause",
    "Delay",
    "Evidence",
    "Explanation",
    "Failures",
    "Finding",
    "Input",
    "Result",
    "Step",
    "Stuck",
    "explain",
    "replay",
]
