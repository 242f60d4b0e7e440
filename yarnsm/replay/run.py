"""A replay from start to finish: find the texts, tell their kinds, and check each."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial

from yarnsm.errors import YarnsmError
from yarnsm.replay._sources import Source, UnreadableError, discover
from yarnsm.replay.bare.check import check_bare_log
from yarnsm.replay.bare.rows import detect_rows
from yarnsm.replay.daemon.check import check_daemon_logs
from yarnsm.replay.daemon.chunks import Log
from yarnsm.replay.daemon.layout import Layout, detect_layout
from yarnsm.replay.daemon.scan import scan
from yarnsm.replay.engine_lines import has_engine_header
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.options import STUCK_AFTER, Options
from yarnsm.replay.result import Result

Check = Callable[[Ledger], None]


class EngineLog:
    """Checks the files of engines' event logs together, since one may continue another."""

    def __init__(self, *sources: Source) -> None:
        self._sources = sources

    def __call__(self, ledger: Ledger) -> None:
        from yarnsm.replay.engine_log import check_engine_logs  # the engine is slow to import

        check_engine_logs(self._sources, ledger)


def replay(
    *paths: str | os.PathLike[str],
    hadoop: str | None = None,
    machine: str | None = None,
    view: str | None = None,
    charts: Iterable[object] = (),
    jobs: int | None = None,
    stuck_after: float = STUCK_AFTER,
) -> Result:
    """Check every transition in some files and folders; "-" is standard input.

    `hadoop` overrides the release that a log's banner names. `machine` and `view` say what a bare
    event log is about, where its content does not. `charts` are your own lifecycles, as Charts or
    stock machines, or derived ones. `jobs` limits the processes that read large logs; the default
    is one a core. A wait of more than `stuck_after` seconds is a problem.

    Raises YarnsmError if an argument is bad, or if nothing could be checked.
    """
    options = Options(
        hadoop=hadoop, machine=machine, view=view, charts=charts, jobs=jobs, stuck_after=stuck_after
    )
    return read_logs(paths, options).result()


def read_logs(paths: Iterable[str | os.PathLike[str]], options: Options) -> Ledger:
    """Like `replay`, but gives all that was learnt, with the histories that `options` keeps."""
    if not (paths := list(paths)):
        raise YarnsmError("name at least one file or folder")
    ledger = Ledger(options)
    with discover(paths, ledger.skip, ledger.damaged) as sources:
        check_daemon_logs(check_event_logs(sources, ledger), ledger)
    return ledger


def check_event_logs(sources: Iterable[Source], ledger: Ledger) -> list[Log]:
    """Check all but the daemon logs, and return those."""
    daemon_logs, engine_logs = [], []
    for source in sources:
        try:
            kind = recognise(source)
        except UnreadableError as error:
            ledger.close(source, (), None, error)
            continue
        if isinstance(kind, Layout):
            daemon_logs.append(Log(source, kind))
        elif isinstance(kind, EngineLog):
            engine_logs.append(source)
        else:
            kind(ledger)
    if engine_logs:
        EngineLog(*engine_logs)(ledger)
    return daemon_logs


def recognise(source: Source) -> Layout | Check:
    """The layout of a daemon log, or the function that checks an event log."""
    head = b""
    for head in source.heads():
        if has_engine_header(head):
            return EngineLog(source)
        layout = detect_layout(head)
        # A shipper's JSON may well have an id and an event of its own.
        if layout.json and scan(head, source.name, layout).packed:
            return layout
        if read_rows := detect_rows(head):
            return partial(check_bare_log, source, read_rows)
        if layout.headed or scan(head, source.name, layout).packed:
            return layout
    if not head:
        raise UnreadableError("it is empty")
    return detect_layout(head)
