"""The files that commands write: none replaces an input, and each appears whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import click

from yarnsm.cli._charts import chart_references
from yarnsm.errors import YarnsmError

_HEAD = 64 << 10
_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/[^/]+/fd/\d+")


class OutputKind(NamedTuple):
    """What an output is called, and how a file that it may replace begins."""

    noun: str
    start: bytes
    start_if_no_log: bytes = rb"(?!)"
    """How such a file begins if replay would pass it over."""


_COLUMNS = rb"time,machine,id,application,from,to,event,file,line\b"
PAGE = OutputKind(
    "an HTML page", rb"(?i)<!doctype html|<html", rb'.{0,999}<meta name="generator" content="yarnsm'
)
CSV = OutputKind("a CSV export", _COLUMNS, _COLUMNS + rb"\s*\Z")
JSONL = OutputKind("a JSON Lines export", rb'\{"time": [^\n]*"application": [^\n]*"line": \d')
EVENT_LOG = OutputKind("an event log", rb'\{\s*"format":\s*"yarnsm-event-log"')
DIAGRAM = OutputKind(
    "a diagram",
    rb"(<[?!][^>]*>\s*)*<svg|\x89PNG|digraph\b|@startuml"
    rb'|(---\s.*?\n---\s+)?(flowchart|stateDiagram)\b|\{\s*"initial":.*"arcs":',
    rb"",
)


def check_outputs(
    outputs: Iterable[tuple[str | None, OutputKind]],
    inputs: Sequence[str],
    *,
    stdout_taken: bool = False,
) -> None:
    """Raise YarnsmError if an output can't be written, or would replace what it must not."""
    wanted = [(name, kind) for name, kind in outputs if name]
    places = [name if name == "-" else os.path.realpath(name) for name, _ in wanted]
    if len(set(places)) < len(places) or (stdout_taken and "-" in places):
        raise YarnsmError("two outputs would go to the same place")
    for path, kind in ((Path(name), kind) for name, kind in wanted if name != "-"):
        if path.is_file():
            _check_replaceable(path, kind, inputs)
        if not _is_stream(path):
            _check_writable(path)


@contextmanager
def open_output(name: str, mode: str = "w") -> Iterator[IO[Any]]:
    """Open an output for writing, as UTF-8 unless the mode is binary. `-` is standard output."""
    with staged(name) as path:
        # To truncate /dev/stdout would empty a file that the shell has opened with >>.
        mode = mode if name == "-" else mode.replace("w", "a")
        with click.open_file(path, mode, encoding=None if "b" in mode else "utf-8") as file:
            yield file


@contextmanager
def staged(name: str) -> Iterator[str]:
    """Yield a path to write, which takes the output's place if the block ends without an error."""
    if name == "-" or _is_stream(Path(name)):
        yield name
        return
    target = Path(os.path.realpath(name))  # a link stays a link
    draft = target.with_name(f".yarnsm-{os.urandom(8).hex()}.tmp")
    try:
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        yield str(draft)
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if target.exists():
            _copy_permissions(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = name
        raise
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Return whether it is a pipe, a device or an open descriptor, which a rename would miss."""
    return bool(_DESCRIPTOR.fullmatch(str(path))) or (path.exists() and not path.is_file())


def _check_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise YarnsmError(f"{path}: there is no folder {path.parent}")
    if target.exists() and not os.access(target, os.W_OK):
        raise YarnsmError(f"{path} is read-only")
    if not os.access(target.parent, os.W_OK):
        raise YarnsmError(f"{path}: no file can be made in {target.parent}")


def _check_replaceable(path: Path, kind: OutputKind, inputs: Sequence[str]) -> None:
    ours, head = path.stat(), b""
    if not _is_stream(path):
        with path.open("rb") as file:
            head = file.read(_HEAD).removeprefix(b"\xef\xbb\xbf")
    passed_over = not ours.st_size or re.match(kind.start_if_no_log, head, re.DOTALL)
    for file_or_descriptor, named in _input_files(inputs):
        with suppress(OSError):  # what can't be found is reported when it is read
            if os.path.samestat(ours, os.stat(file_or_descriptor)) and (named or not passed_over):  # noqa: PTH116
                raise YarnsmError(f"{path} is one of the inputs; write to another file")
    if head and not re.match(kind.start, head.lstrip(), re.DOTALL):
        raise YarnsmError(f"{path} exists and is not {kind.noun}; remove it or choose another name")


def _input_files(inputs: Sequence[str]) -> Iterator[tuple[str | int, bool]]:
    """Yield each local file that the command reads, and whether the user named that very file."""
    yield from ((reference, True) for reference in chart_references())
    if "-" in inputs:
        with suppress(AttributeError, OSError, ValueError):  # it is closed, or is no real file
            yield sys.stdin.fileno(), True
    for given in inputs:  # one by one, or a file that was also found in a folder is not `named`
        from yarnsm.replay._sources.listing import ListedFile, entries

        for entry in entries([given]):
            if isinstance(entry, ListedFile) and entry.place.is_local:
                yield entry.place.path, entry.named


def _copy_permissions(old: Path, new: Path) -> None:
    if sys.platform != "win32":
        status = old.stat()
        with suppress(OSError):  # only root may give a file away
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(PermissionError):  # some file systems have no modes
        shutil.copymode(old, new)
