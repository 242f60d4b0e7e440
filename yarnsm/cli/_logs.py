"""What the commands that read logs share: their options, their progress, and printing."""

from __future__ import annotations

import gc
import os
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from yarnsm.cli._charts import chart_option
from yarnsm.machine.views import VIEWS
from yarnsm.releases import MACHINES
from yarnsm.replay._options import STUCK_AFTER
from yarnsm.replay._output.lines import TextLine
from yarnsm.replay._rest import TIMEOUT

Command = TypeVar("Command", bound=Callable[..., Any])

_STYLES: dict[str | None, dict[str, Any]] = {
    "error": {"fg": "red"},
    "warning": {"fg": "yellow"},
    "heading": {"bold": True},
}
_WIDEST = 100
_UNITS = {"ms": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_UNITS |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400}
_LENGTH = re.compile(rf"\s*(\d{{1,15}}(?:\.\d+)?)\s*(?:({'|'.join(_UNITS)})s?(?![a-z])|$)")


def seconds(text: str | float) -> float:
    if isinstance(text, float):
        return text
    text = text.strip().lower()
    if not text or _LENGTH.sub("", text):
        raise ValueError(f"{text!r} is not a length of time such as 90s, 10m or 1h30m")
    return sum(float(number) * _UNITS[unit or "s"] for number, unit in _LENGTH.findall(text))


machine_option = click.option(
    "--machine", metavar="NAME", help=f"A bare log's machine: {', '.join(MACHINES)}."
)
_READING = (
    click.option(
        "--hadoop",
        metavar="X.Y.Z",
        help="Use this release's tables, whatever a banner says; 'any' allows what some release "
        "does.",
    ),
    machine_option,
    click.option(
        "--view",
        type=click.Choice(VIEWS, case_sensitive=False),
        help="The names that a bare log uses.  [default: those that fit best]",
    ),
    chart_option,
    click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Read large logs with at most N processes.  [default: one a core]",
    ),
    click.option(
        "--stuck-after",
        type=seconds,
        default=STUCK_AFTER,
        metavar="TIME",
        help="A wait longer than this, such as 90s or 2h, is a problem.  [default: 10m]",
    ),
)
_ASKING = (
    click.option("--rm", metavar="URL", help="Ask this ResourceManager's REST API too."),
    click.option(
        "--timeout",
        type=seconds,
        default=TIMEOUT,
        metavar="TIME",
        help="How long to wait for --rm.  [default: 10s]",
    ),
)


def reading_options(command: Command) -> Command:
    """Add --rm, --timeout, and the options that are fields of `Options`, under the same names."""
    for option in reversed((*_READING, *_ASKING)):
        command = option(command)
    return command


def is_path(text: str, *, alone: bool) -> bool:
    """Return whether the first argument is no id. A folder of logs may well be named after one."""
    if text == "-" or (alone and ("://" in text or os.path.exists(text))):  # noqa: PTH110
        return True
    return os.path.exists(text) and (os.sep in text or (os.path.isfile(text) and "." in text))  # noqa: PTH110, PTH113


@contextmanager
def long_run() -> Iterator[Callable[[int, int], None] | None]:
    """Yield a listener that shows progress on a terminal, once the run has taken a second."""
    due, shown = time.monotonic() + 1, False

    def update(done: int, total: int) -> None:
        nonlocal due, shown
        if done <= total and time.monotonic() > due:
            due, shown = time.monotonic() + 0.2, True
            click.echo(f"\rReading logs: {min(done / total, 0.99):.0%}", nl=False, err=True)

    # Millions of records pass through, and next to none is in a cycle.
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield update if sys.stderr.isatty() else None
    finally:
        gc.freeze()  # or the next collection would walk them all
        gc.set_threshold(*thresholds)
        if shown:
            click.echo("\r\x1b[K", nl=False, err=True)


def show(line: TextLine, *, err: bool = False) -> None:
    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    text = line.text.encode(encoding, "backslashreplace").decode(encoding)
    if line.prose and stream.isatty():
        text = textwrap.fill(
            text,
            min(shutil.get_terminal_size().columns, _WIDEST),
            subsequent_indent=text[: len(text) - len(text.lstrip())],
            break_long_words=False,
            break_on_hyphens=False,
        )
    click.secho(text, err=err, **_STYLES.get(line.style, {}))
