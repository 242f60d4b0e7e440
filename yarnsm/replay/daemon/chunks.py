"""Logs cut into chunks and scanned, by several processes if that pays.

Where a log is cut does not depend on the number of processes, so neither does the result.
"""

from __future__ import annotations

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from yarnsm.replay._sources import File, RefusedError, Source, UnreadableError
from yarnsm.replay._sources.source import SMALL_BLOCK
from yarnsm.replay._sources.text import MAX_LINE, TOO_LONG
from yarnsm.replay.daemon.headers import before_last_record
from yarnsm.replay.daemon.layout import Layout
from yarnsm.replay.daemon.scan import Batch, scan

CHUNK = 2 << 20
_CHUNKS_WORTH_A_POOL = 8
_USUAL_COMPRESSION = 10

Task = Callable[[], Batch]


class Log(NamedTuple):
    source: Source
    layout: Layout


def scans(
    logs: Sequence[Log], jobs: int | None, *, details: bool
) -> Generator[tuple[Log, Task], None, None]:
    """Each chunk's log, and a function that gives its batch, in order."""
    files = [log for log in logs if isinstance(log.source, File)]
    pipes = [log for log in logs if not isinstance(log.source, File)]
    tasks = ((log, task) for log in files for task in _tasks(log, details))
    chunks = sum(_likely_size(log.source) for log in files) // CHUNK
    jobs = min(jobs or _cores(), chunks)
    yield from _in_pool(tasks, jobs) if jobs > 1 and chunks >= _CHUNKS_WORTH_A_POOL else tasks
    yield from ((log, task) for log in pipes for task in _tasks(log, details))


def likely_chunks(logs: Sequence[Log]) -> int:
    sizes = (_likely_size(log.source) for log in logs if isinstance(log.source, File))
    return sum(size // CHUNK + 1 for size in sizes)


def _tasks(log: Log, details: bool) -> Iterator[Task]:
    source = log.source
    read = partial(scan, file=source.name, layout=log.layout, details=details)
    try:
        if isinstance(source, File) and source.plain:
            # Each process reads its own range, which is much cheaper than sending it the bytes.
            for start, end in _ranges(source):
                yield partial(_scan_range, read, source.path, start, end)
        else:
            for block in source.blocks(CHUNK, before_last_record):
                yield partial(read, block)
    except UnreadableError as error:
        yield partial(_fail, error)  # when its turn comes, after the chunks before it


def _scan_range(read: Callable[[bytes], Batch], path: Path, start: int, end: int) -> Batch:
    with path.open("rb") as stream:
        stream.seek(start)
        return read(stream.read(end - start))


def _fail(error: UnreadableError) -> Batch:
    raise error


def _ranges(file: File) -> Iterator[tuple[int, int]]:
    with file.path.open("rb") as stream:
        start = 0
        while start < file.size:
            end = boundary_near(stream, start + CHUNK, file.size)
            yield start, end
            start = end


def boundary_near(stream: BinaryIO, near: int, size: int) -> int:
    """A place, not far beyond `near`, where a record or at least a line starts."""
    for offset in range(near, near + MAX_LINE, SMALL_BLOCK):
        if offset + SMALL_BLOCK >= size:
            return size
        stream.seek(offset)
        window = stream.read(SMALL_BLOCK)
        if cut := before_last_record(window) or window.rfind(b"\0") + 1:
            return offset + cut
    raise RefusedError(TOO_LONG)


def _in_pool(tasks: Iterable[tuple[Log, Task]], jobs: int) -> Iterator[tuple[Log, Task]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forking is quickest and needs no `__main__` guard, but only a lone thread may do it.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork" if can_fork else "spawn"))
    ahead: deque[tuple[Log, Task]] = deque()
    try:
        for log, task in tasks:
            ahead.append((log, pool.submit(task).result))
            if len(ahead) > 3 * jobs:
                yield ahead.popleft()
        while ahead:
            yield ahead.popleft()
    finally:
        pool.shutdown(cancel_futures=True)


def _likely_size(source: Source) -> int:
    assert isinstance(source, File)
    return source.size * (1 if source.plain else _USUAL_COMPRESSION)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
