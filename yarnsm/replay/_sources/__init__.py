"""Turns paths, URLs and pipes into text, through folders, archives and encodings."""

from yarnsm.replay._sources.discovery import discover
from yarnsm.replay._sources.errors import DamagedError, RefusedFileError, UnreadableError
from yarnsm.replay._sources.listing import StrPath
from yarnsm.replay._sources.source import File, Pipe, Source

__all__ = [
    "DamagedError",
    "File",
    "Pipe",
    "RefusedFileError",
    "Source",
    "StrPath",
    "UnreadableError",
    "discover",
]
