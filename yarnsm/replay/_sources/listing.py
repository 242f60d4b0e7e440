"""From the caller's paths, URLs and patterns to the files under them. No file is opened."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator
from operator import attrgetter
from pathlib import PurePath
from typing import NamedTuple

from yarnsm.errors import YarnsmError
from yarnsm.replay._sources.places import WILDCARD, Local, Place
from yarnsm.replay._sources.remote import URL, Remote
from yarnsm.replay.printable import printable

_by_name = attrgetter("name")


class Entry(NamedTuple):
    place: Place
    named: bool


class Stream(NamedTuple):
    """A pipe or a device; with no place, standard input."""

    place: Place | None


class Passed(NamedTuple):
    name: str
    reason: str


def entries(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Entry | Stream | Passed]:
    visited: set[Hashable] = set()
    for text in dict.fromkeys(os.fspath(path) for path in paths):
        if not text:
            raise YarnsmError("'': no such file or folder")
        if text == "-":
            yield Stream(None)
            continue
        place: Place = Remote.named(text) if URL.match(text) else Local.named(text)
        try:
            for match in _meant_by(place):
                if match.kind() == "other":
                    yield Stream(match)
                else:
                    yield from _walk(match, visited, named=True)
        except OSError as error:
            raise YarnsmError(printable(f"{place.name}: {error.strerror or error}")) from error


def _meant_by(place: Place) -> list[Place]:
    """A name is a pattern only if nothing goes by it."""
    if place.kind() != "missing":
        return [place]
    if not WILDCARD.search(place.name):
        raise FileNotFoundError("no such file or folder")
    if matches := sorted(place.matches(), key=_by_name):
        return matches
    raise FileNotFoundError("no such file or folder, and nothing matches it as a pattern")


def _walk(place: Place, visited: set[Hashable], *, named: bool) -> Iterator[Entry | Passed]:
    kind = place.kind()
    if (identity := (place.identity, kind)) in visited:  # a bucket may have both under one name
        return
    visited.add(identity)
    match kind:
        case "file":
            yield Entry(place, named)
        case "folder" if not named and PurePath(place.name).name.startswith("."):
            yield Passed(place.name, "the folder is hidden")
        case "folder":
            if not (children := sorted(place.children(), key=_by_name)):
                yield Passed(place.name, "the folder is empty")
            for child in children:
                try:
                    yield from _walk(child, visited, named=False)
                except OSError as error:
                    yield Passed(child.name, str(error.strerror or error))
        case _:
            yield Passed(place.name, "it is not a regular file")
