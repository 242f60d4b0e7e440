"""Check logs against YARN's tables: Hadoop's own, the engine's, or another scheduler's."""

from yarnsm.replay.result import (
    Application,
    Cause,
    Evidence,
    Explanation,
    Finding,
    Input,
    Result,
    Step,
)
from yarnsm.replay.run import replay

__all__ = [
    "Application",
    "Cause",
    "Evidence",
    "Explanation",
    "Finding",
    "Input",
    "Result",
    "Step",
    "replay",
]
