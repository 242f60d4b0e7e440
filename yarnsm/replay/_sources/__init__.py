"""From paths to text: folders, compression, archives and encodings."""

from yarnsm.replay._sources.discovery import discover
from yarnsm.replay._sources.errors import DamagedError, RefusedError, UnreadableError
from yarnsm.replay._sources.source import File, Pipe, Source

__all__ = ["DamagedError", "File", "Pipe", "RefusedError", "Source", "UnreadableError", "discover"]
