"""From paths to text: folders, compression, archives and encodings."""

from yarnsm.replay.sources.discovery import discover
from yarnsm.replay.sources.errors import DamagedError, RefusedError, UnreadableError
from yarnsm.replay.sources.source import File, Pipe, Source

__all__ = ["DamagedError", "File", "Pipe", "RefusedError", "Source", "UnreadableError", "discover"]
