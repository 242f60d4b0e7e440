"""Container lifecycles through the ResourceManager, beside Hadoop's own."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.cluster import Shape, busy_cluster, check_log
from benchmarks.errors import MissingError, WorkNotDoneError, check
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import in_a_new_process, in_turns, timed
from yarnsm.hosting import CapacityScheduler, FifoScheduler, Scheduler

_PROJECT = Path(__file__).resolve().parents[1] / "tests" / "hadoop"
_MAKE = ["make", "--silent", "--no-print-directory", "-C", str(_PROJECT)]

# Hadoop's set-up, our scheduler beside it, and the share of its rate that is wanted. The last is
# not Hadoop as it ships. It shows what its threads cost it.
_SET_UPS = {
    "CapacityScheduler": ("capacity threads", "CapacityScheduler", 0.6),
    "FifoScheduler": ("fifo threads", "FifoScheduler", 0.6),
    "FifoScheduler, no event threads": ("fifo inline", "FifoScheduler", None),
}
_FILLS_A_NODE = {"per-node-heartbeat.maximum-offswitch-assignments": 100}
_SCHEDULERS: dict[str, Callable[[], Scheduler]] = {
    "CapacityScheduler": partial(CapacityScheduler, _FILLS_A_NODE),
    "FifoScheduler": FifoScheduler,
}


class _Hadoop:
    """tests/hadoop's Benchmark, which answers each line with a line."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self.version = ""
        self.completed = 0

    def ask(self, text: str) -> str:
        assert self._process.stdout is not None
        print(text, file=self._process.stdin, flush=True)
        if answer := self._process.stdout.readline():
            return str(answer.strip())
        raise WorkNotDoneError("Hadoop stopped; it has said why on the standard error")

    def run(self, seconds: int) -> int:
        completed = int(self.ask(str(seconds)))
        self.completed += completed
        return completed


def run(quick: bool) -> Results:
    shape, warm_up, turns = (Shape(100, 100), 10, 3) if quick else (Shape(), 200, 5)
    with ExitStack() as stack:
        samplers: dict[str, Callable[[], float]] = {
            f"yarnsm, {n}": partial(in_a_new_process, _our_rate, n, shape) for n in _SCHEDULERS
        }
        missing = None
        try:
            _compile()
        except MissingError as error:
            missing = error
        peers = {} if missing else _SET_UPS
        for name, (set_up, _, _) in peers.items():
            hadoop = stack.enter_context(_started(set_up, shape))
            hadoop.run(warm_up)
            samplers[name] = partial(_rate, hadoop.run, 20, shape)
        rates = in_turns(samplers, turns)
    yield (
        f"{shape.nodes:,} nodes of {shape.slots} containers and {shape.services} unmanaged "
        "masters. Each heartbeat lists the node's containers, reports that one has ended and gets "
        "another allocated. All log at INFO to a file, and none has RPC or a state store."
    )
    for name in _SCHEDULERS:
        yield Figure(f"yarnsm, {name}", rates[f"yarnsm, {name}"], "containers/s")
    if missing:
        raise missing
    for name in peers:
        yield Figure(f"Hadoop, {name}", rates[name], "containers/s")
    for name, (_, ours, share) in peers.items():
        lead = ratios(rates[f"yarnsm, {ours}"], rates[name])
        yield Figure(f"our rate / Hadoop's, {name}", lead, "x", share)
    yield (
        f"Hadoop {hadoop.version} was warmed up on {warm_up * shape.per_second:,} containers; "
        "tests/hadoop/README.md has its settings. It does more than we do: it signs a token for "
        "each container, and logs audit and scheduler lines beside the four transitions. It "
        "flushes each line, and we flush once a call."
    )


def _our_rate(scheduler: str, shape: Shape) -> float:
    with busy_cluster(shape, _SCHEDULERS[scheduler]()) as cluster:
        cluster.run(10)  # until it keeps as many ended containers as it ever will
        return _rate(cluster.run, 20, shape)


def _rate(play: Callable[[int], int], seconds: int, shape: Shape) -> float:
    spent, completed = timed(play, seconds)
    check("containers completed", completed, seconds * shape.per_second)
    return completed / spent


def _compile() -> None:
    if not all(map(shutil.which, ("java", "mvn", "make"))):
        raise MissingError("for Hadoop's side, install Java 17, Maven and make")
    if subprocess.run([*_MAKE, "classes"], capture_output=True).returncode:
        raise MissingError("Hadoop's side does not build; `make -C tests/hadoop classes` says why")


@contextmanager
def _started(set_up: str, shape: Shape) -> Iterator[_Hadoop]:
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen(  # it exits at the end of its input
            [*_MAKE, "benchmark"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        ) as process:
            hadoop = _Hadoop(process)
            sizes = f"{shape.nodes} {shape.per_second} {shape.slots} {shape.services}"
            hadoop.version = hadoop.ask(f"{set_up} {sizes}\n{folder}")
            yield hadoop
        check_log(Path(folder, "resourcemanager.log"), hadoop.completed, shape)
