"""The ResourceManager and the Engine, beside those of version 0.1.0."""

from __future__ import annotations

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.errors import MissingError, WorkNotDoneError
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import in_turns, output_of

_COMMIT = "d0c868c"
_CHECKOUT = Path(__file__).resolve().parents[1]

# Each prints a rate. Its arguments are the folders of the workloads and the package, and a size.
_START = "import sys; sys.path[:0] = sys.argv[1:3]; size = int(sys.argv[3])\n"
_WORKLOADS = {
    "ResourceManager": (
        "containers/s",
        20,
        "from benchmarks.cluster import Shape, busy_cluster\n"
        "from benchmarks.measuring import timed\n"
        "with busy_cluster(Shape()) as cluster:\n"
        "    seconds, completed = timed(cluster.run, size)\n"
        "print(completed / seconds)",
    ),
    "Engine": (
        "events/s",
        100_000,
        "from benchmarks import contenders, events\n"
        "print(events.rate(contenders.yarnsm_engine, size))",
    ),
}


def run(quick: bool) -> Results:
    yield (
        f"The benchmarks of commit {_COMMIT}, unchanged, run on that commit's package and on this "
        "one in turns, each time in a new process. The ResourceManager has the FifoScheduler."
    )
    with tempfile.TemporaryDirectory() as name:
        workloads, released = Path(name, "workloads"), Path(name, "released")
        _extract("benchmarks", workloads)
        _extract("yarnsm", released)
        for subject, (unit, size, code) in _WORKLOADS.items():
            rate = partial(_rate, code, size // (10 if quick else 1), workloads)
            samplers = {"now": partial(rate, _CHECKOUT), "0.1.0": partial(rate, released)}
            rates = in_turns(samplers, 1 if quick else 5)
            for version, samples in rates.items():
                yield Figure(f"{subject}, {version}", samples, unit)
            yield Figure(f"{subject}, now / 0.1.0", ratios(*rates.values()), "x", at_least=2)


def _extract(folder: str, into: Path) -> None:
    archive = into.with_suffix(".zip")
    try:
        output_of(["git", "-C", _CHECKOUT, "archive", "--output", archive, _COMMIT, folder])
    except (OSError, WorkNotDoneError):
        raise MissingError(f"this needs git, and a clone that has commit {_COMMIT}") from None
    shutil.unpack_archive(archive, into)


def _rate(code: str, size: int, workloads: Path, package: Path) -> float:
    return float(output_of([sys.executable, "-c", _START + code, workloads, package, str(size)]))
