"""From a request and some paths to an answer, by whichever kind of log knows the entity."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from yarnsm.errors import YarnsmError
from yarnsm.records import ContainerId
from yarnsm.replay._options import Options
from yarnsm.replay._run import read_logs
from yarnsm.replay._run.stages import recognise
from yarnsm.replay._sources import discover
from yarnsm.replay._wanted import Wanted
from yarnsm.replay.reporting.from_engine import from_engine_logs
from yarnsm.replay.reporting.from_lines import from_lines
from yarnsm.replay.reporting.request import Answer, Request


def look_up(request: Request, paths: Sequence[str | os.PathLike[str]]) -> Answer:
    options = Options(machine=request.machine, charts=request.charts)
    with _readable_twice(paths) as files, ExitStack() as stack:
        logs = cache(lambda: stack.enter_context(read_logs(files, options)))
        if isinstance(request.id, str):  # it may be a part of an id
            wanted = Wanted(request.text)
            if wanted.is_in(ids := wanted.candidates(logs())):
                request = request.about(wanted.among(ids))
        if request.status and not isinstance(request.id, ContainerId | str):
            raise YarnsmError(f"only a container has a status, and {request.id} is not one")
        # Files that can't be read are named by the replay that follows, if it comes to that.
        with discover(files, lambda *_: None, lambda *_: None) as sources:
            engines = (log.source for log in map(recognise, sources) if log.is_engines)
            answer = from_engine_logs(request, engines)
        return answer or from_lines(request, logs())


@contextmanager
def _readable_twice(paths: Sequence[str | os.PathLike[str]]) -> Iterator[list[str]]:
    """The same paths, but with each pipe copied to a file."""
    with ExitStack() as stack:

        def kept(name: str) -> str:
            path = Path(name)
            if name == "-" and sys.stdin is not None:
                path, pipe = Path("stdin"), sys.stdin.buffer
            elif path.is_fifo():
                pipe = stack.enter_context(path.open("rb"))
            else:
                return name
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="yarnsm-")), path.name)
            with copy.open("wb") as stream:
                shutil.copyfileobj(pipe, stream)
            return str(copy)

        yield [kept(name) for name in dict.fromkeys(os.fspath(path) for path in paths)]
