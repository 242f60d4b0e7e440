"""`yarnsm replay` of one 4 GB log, beside itself at 400 MB."""

from __future__ import annotations

import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.big_log import BigLog
from benchmarks.errors import MissingError
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import in_turns, peak_bytes
from benchmarks.replay import REPLAY, time_replay


def run(quick: bool) -> Results:
    small, large = (BigLog(20), BigLog(200)) if quick else (BigLog(400), BigLog(4000))
    yield (
        "Linear means within 1.25 times, byte for byte. Memory is the peak of all its processes "
        f"together, in a run that is not timed. It reports {small.outcomes:,} and "
        f"{large.outcomes:,} applications' outcomes."
    )
    with tempfile.TemporaryDirectory() as folder:
        if shutil.disk_usage(folder).free < 1.2 * large.size:
            raise MissingError(f"free {1.2 * large.size / 1e9:.1f} GB in {tempfile.gettempdir()}")
        paths = {small: small.cached(), large: Path(folder, "resourcemanager.log")}
        large.write(paths[large])
        os.sync()  # or writing it back would slow the first samples
        sizes = {log: f"{log.size / 1e6:,.0f} MB" for log in paths}
        peaks = {log: peak_bytes([*REPLAY, path]) / 1e6 for log, path in paths.items()}
        times = in_turns({sizes[log]: partial(time_replay, log, paths[log]) for log in paths}, 3)
    for size, samples in times.items():
        yield Figure(f"time for {size}", samples, "s")
    in_proportion = (seconds * large.size / small.size for seconds in times[sizes[small]])
    slowing = ratios(times[sizes[large]], in_proportion)
    yield Figure("time per byte, large / small", slowing, "x", at_most=1.25)
    yield Figure(f"memory for {sizes[small]}", [peaks[small]], "MB")
    yield Figure(f"memory for {sizes[large]}", [peaks[large]], "MB", at_most=500)
