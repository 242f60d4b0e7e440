"""A large ResourceManager log, made of real ones.

The real logs stand end to end, over and over, with every line kept: start-up banners, stack traces
and all. Only dates change. Each copy moves to later days, and the times that are counted from 1970
move with it, which gives it application ids of its own.

To make one and print its path: python -m benchmarks.big_log [MEGABYTES]
"""

from __future__ import annotations

import getpass
import json
import re
import sys
import tempfile
from collections import Counter
from datetime import date
from itertools import accumulate, pairwise
from pathlib import Path

from benchmarks.errors import MissingError

REAL_LOGS = Path(__file__).resolve().parents[2] / "shared" / "logs"

_MACHINES = ("app", "attempt", "container", "node")
_DATE_OR_MILLISECONDS = re.compile(rb"(?<!\d)(20\d\d-\d\d-\d\d(?= \d\d:)|1[3-7]\d{11}(?!\d))")
_DAY = 24 * 60 * 60 * 1000
_EPOCH = date(1970, 1, 1).toordinal()
_FIRST_DAY = date(2002, 1, 1).toordinal()  # milliseconds have had 13 digits since 2001


class _RealLog:
    def __init__(self, path: Path) -> None:
        text = path.read_bytes().removesuffix(b"\n") + b"\n"
        self.size = len(text)
        self._pieces = _DATE_OR_MILLISECONDS.split(text)
        self._times = self._pieces[1::2]
        days = sorted({_day_of(time) for time in self._times if not time.isdigit()})
        # Idle weeks are closed up, or a long log would run for centuries.
        steps = (min(later - earlier, 2) for earlier, later in pairwise(days))
        offsets = dict(zip(days, accumulate(steps, initial=0), strict=True))
        self.days = offsets[days[-1]] + 1
        self._shifts = {}
        for time in set(self._times):
            nearest = min((abs(day - _day_of(time)), day) for day in days)[1]
            self._shifts[time] = offsets[nearest] - nearest

    def starting_on(self, day: int) -> bytes:
        moved = {time: _moved(time, day + shift) for time, shift in self._shifts.items()}
        self._pieces[1::2] = map(moved.__getitem__, self._times)
        return b"".join(self._pieces)


class BigLog:
    """As many whole rounds of the real logs as come nearest to `megabytes`."""

    def __init__(self, megabytes: int, folder: Path = REAL_LOGS) -> None:
        paths = sorted(folder.glob("*/*resourcemanager*.log"))
        if not paths:
            raise MissingError(f"put the real ResourceManager logs in {folder}")
        self._logs = [_RealLog(path) for path in paths]
        one_round = sum(log.size for log in self._logs)
        self._rounds = max(round(megabytes * 1e6 / one_round), 1)
        self.size = self._rounds * one_round
        self.transitions: Counter[str] = Counter()
        """What a replay must count, by machine."""
        self.outcomes = 0
        """How many applications have a summary line."""
        expected = json.loads((folder / "expected.json").read_bytes())
        for cluster in (expected[name] for name in {path.parent.name for path in paths}):
            self.transitions.update(
                {machine: cluster["transitions"][machine] * self._rounds for machine in _MACHINES}
            )
            self.outcomes += len(cluster["outcomes"]) * self._rounds

    def write(self, path: Path) -> None:
        day = _FIRST_DAY
        with path.open("wb") as file:
            for log in self._logs * self._rounds:
                file.write(log.starting_on(day))
                day += log.days

    def cached(self) -> Path:
        """Its path in the temporary folder, where it is written unless it is there already."""
        folder = Path(tempfile.gettempdir(), f"yarnsm-benchmarks-{getpass.getuser()}")
        path = folder / f"resourcemanager-{self.size // 10**6}mb.log"
        if not path.exists() or path.stat().st_size != self.size:
            folder.mkdir(mode=0o700, exist_ok=True)
            self.write(path)
        return path


def _day_of(time: bytes) -> int:
    if time.isdigit():
        return _EPOCH + int(time) // _DAY
    return date.fromisoformat(time.decode()).toordinal()


def _moved(time: bytes, days: int) -> bytes:
    if time.isdigit():
        return b"%d" % (int(time) + days * _DAY)
    return date.fromordinal(_day_of(time) + days).isoformat().encode()


if __name__ == "__main__":
    print(BigLog(int(sys.argv[1]) if sys.argv[1:] else 400).cached())
