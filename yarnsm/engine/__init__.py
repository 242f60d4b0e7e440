"""The engine that runs the lifecycles, and its event log."""

from yarnsm.engine.engine import Engine
from yarnsm.engine.errors import InvalidEventError

__all__ = ["Engine", "InvalidEventError"]
