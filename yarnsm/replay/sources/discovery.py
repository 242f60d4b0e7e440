"""From the caller's paths to the texts in them."""

from __future__ import annotations

import filecmp
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from io import BufferedReader
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from yarnsm.errors import YarnsmError
from yarnsm.replay.sources.errors import DamagedError, UnreadableError, stop_if_refused
from yarnsm.replay.sources.packing import Unpacked, decompress, members
from yarnsm.replay.sources.source import SMALL_BLOCK, File, Pipe, Source
from yarnsm.replay.sources.text import needs_recoding, read_blocks

STDIN = "<stdin>"

Skip = Callable[[str, str], None]
"""Hears the name of a file that is passed over, and why."""


@contextmanager
def discover(
    paths: Iterable[str | os.PathLike[str]], skip: Skip, damaged: Skip
) -> Iterator[list[Source]]:
    """Every text under the paths, once each. Archives are unpacked for as long as this lasts."""
    with ExitStack() as stack:
        search = _Search(stack, skip, damaged)
        for path in dict.fromkeys(os.fspath(path) for path in paths):
            search.add_path(path)
        yield search.found


class _Search:
    def __init__(self, stack: ExitStack, skip: Skip, damaged: Skip) -> None:
        self.found: list[Source] = []
        self._stack = stack
        self._skip = skip
        self._damaged = damaged
        self._visited: set[Path] = set()
        self._by_size: dict[int, list[File]] = defaultdict(list)
        self._serials = count()

    def add_path(self, name: str) -> None:
        path = Path(name)
        if name == "-":
            self._add_pipe(STDIN, _standard_input())
        elif not name or not path.exists():
            raise YarnsmError(f"{name or repr(name)}: no such file or folder")
        elif path.is_dir() or path.is_file():
            self._add_entry(path, named=True)
        else:
            self._add_pipe(name, self._stack.enter_context(path.open("rb")))

    def _add_entry(self, path: Path, *, named: bool) -> None:
        if (real := Path(os.path.realpath(path))) in self._visited:
            return
        self._visited.add(real)
        try:
            if path.is_dir():
                self._add_folder(path)
            elif path.is_file():
                with self._passing_over(str(path), named=named):
                    self._add_file(path, named=named)
            else:
                self._skip(str(path), "it is not a regular file")
        except OSError as error:
            if named:
                raise YarnsmError(f"{path}: {error.strerror or error}") from error
            self._skip(str(path), str(error.strerror or error))

    def _add_folder(self, folder: Path) -> None:
        if not (entries := sorted(folder.iterdir())):
            self._skip(str(folder), "the folder is empty")
        for entry in entries:
            if entry.name.startswith(".") and entry.is_dir():
                self._skip(str(entry), "the folder is hidden")
            else:
                self._add_entry(entry, named=False)

    def _add_file(self, path: Path, *, named: bool) -> None:
        with ExitStack() as stack:
            content = decompress(stack.enter_context(path.open("rb")), stack)
            if content.is_archive:
                self._add_archive(str(path), content, named=named)
            else:
                plain = not content.depth and not needs_recoding(content.stream.read(SMALL_BLOCK))
                self._add_once(File(str(path), named, path, path.stat().st_size, plain))

    def _add_pipe(self, name: str, stream: BufferedReader) -> None:
        with self._passing_over(name, named=True):
            content = decompress(stream, self._stack)
            if content.is_archive:
                self._add_archive(name, content, named=True)
            else:
                self.found.append(Pipe(name, True, content.stream))

    def _add_archive(self, name: str, archive: Unpacked, *, named: bool) -> None:
        empty = True
        for member, open_member in members(archive):
            empty = False
            inner = f"{name}/{member.removeprefix('./')}"
            with self._passing_over(inner, named=named), ExitStack() as stack:
                stream = stack.enter_context(closing(open_member()))
                content = decompress(stream, stack, archive.depth + 1)
                if content.is_archive:
                    self._add_archive(inner, content, named=named)
                else:
                    self._spool(inner, content.stream)
        if empty:
            self._skip(name, "the archive is empty")

    def _spool(self, name: str, stream: BufferedReader) -> None:
        """Copy a member out, since logs are read in the order of their times, not as packed."""
        path = self._scratch / str(next(self._serials))
        try:
            with path.open("wb") as copy:
                copy.writelines(read_blocks(stream, SMALL_BLOCK))
        except DamagedError as error:
            self._damaged(name, str(error))
        self._add_once(File(name, False, path, path.stat().st_size, plain=True))

    @cached_property
    def _scratch(self) -> Path:
        return Path(self._stack.enter_context(TemporaryDirectory(prefix="yarnsm-")))

    def _add_once(self, file: File) -> None:
        if not file.size:
            raise UnreadableError("it is empty")
        for other in self._by_size[file.size]:
            if filecmp.cmp(file.path, other.path, shallow=False):
                raise UnreadableError(f"it is a copy of {other.name}")
        self._by_size[file.size].append(file)
        self.found.append(file)

    @contextmanager
    def _passing_over(self, name: str, *, named: bool) -> Iterator[None]:
        try:
            yield
        except UnreadableError as error:
            stop_if_refused(error, name, wanted=named)
            self._skip(name, str(error))
            if isinstance(error, DamagedError):
                self._damaged(name, str(error))


def _standard_input() -> BufferedReader:
    if sys.stdin is None:
        raise YarnsmError("standard input is closed")
    stream = sys.stdin.buffer
    return stream if isinstance(stream, BufferedReader) else BufferedReader(cast(Any, stream))
