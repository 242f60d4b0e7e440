"""Check logs against YARN's tables: Hadoop's own, the engine's, or another scheduler's."""

from yarnsm.replay.explanation import explain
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
from yarnsm.replay.run import replay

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
