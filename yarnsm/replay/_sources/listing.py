"""Lists the files under some paths, URLs and patterns, and opens none."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator
from operator import attrgetter
from pathlib import PurePath
from typing import NamedTuple

from yarnsm.errors import YarnsmError
from yarnsm.replay._printable import printable
from yarnsm.replay._sources.places import WILDCARD, Place

StrPath = str | os.PathLike[str]

_by_name = attrgetter("name")


class ListedFile(NamedTuple):
    """A regular file, which the caller named or which was found in a folder."""

    place: Place
    named: bool


class ListedPipe(NamedTuple):
    """A pipe or a device; with no place, standard input."""

    place: Place | None


class Passed(NamedTuple):
    """Something in a folder that is passed over, and why."""

    name: str
    reason: str


def entries(paths: Iterable[StrPath]) -> Iterator[ListedFile | ListedPipe | Passed]:
    """Yield what lies under the paths, once each, with folders in the order of names."""
    visited: set[Hashable] = set()
    for text in dict.fromkeys(os.fspath(path) for path in paths):
        if not text:
            raise YarnsmError("'': no such file or folder")
        if text == "-":
            yield ListedPipe(None)
            continue
        place = Place.named(text)
        try:
            for match in _meant_by(place):
                if match.kind() == "other":
                    yield ListedPipe(match)
                else:
                    yield from _walk(match, visited, named=True)
        except OSError as error:
            raise YarnsmError(printable(f"{place.name}: {error.strerror or error}")) from error


def _meant_by(place: Place) -> list[Place]:
    """Return the place itself if it exists, or else what it matches as a pattern."""
    if place.kind() != "missing":
        return [place]
    if not WILDCARD.search(place.name):
        raise FileNotFoundError("no such file or folder")
    if matches := sorted(place.matches(), key=_by_name):
        return matches
    raise FileNotFoundError("no such file or folder, and nothing matches it as a pattern")


def _walk(place: Place, visited: set[Hashable], *, named: bool) -> Iterator[ListedFile | Passed]:
    kind = place.kind()
    if (identity := (place.identity, kind)) in visited:  # a bucket may have both under one name
        return
    visited.add(identity)
    match kind:
        case "file":
            yield ListedFile(place, named)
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
