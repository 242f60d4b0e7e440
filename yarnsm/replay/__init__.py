"""Check logs against YARN's tables: Hadoop's own, the engine's, or another scheduler's."""

from yarnsm.replay.result import Application, Finding, Input, Result
from yarnsm.replay.run import replay

__all__ = ["Application", "Finding", "Input", "Result", "replay"]
