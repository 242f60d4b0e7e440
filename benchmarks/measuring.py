"""Clocks and scales. Every time is wall-clock time, with the garbage collector on."""

from __future__ import annotations

import gc
import multiprocessing
import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import ParamSpec, TypeVar

from benchmarks.errors import WorkNotDoneError, require

P = ParamSpec("P")
T = TypeVar("T")
Command = Sequence[str | os.PathLike[str]]

_SAMPLING_INTERVAL = 0.02


def timed(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> tuple[float, T]:
    started = time.perf_counter()
    result = work(*args, **kwargs)
    return time.perf_counter() - started, result


def in_turns(contenders: Mapping[str, Callable[[], float]], turns: int) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(turns):
        for name, sample in contenders.items():
            samples[name].append(sample())
    return samples


def in_a_new_process(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """So that it inherits no heap, which would slow its collector and hide its growth."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *args, **kwargs).result()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keep_to_cores(count: int) -> None:
    """This process and those that it starts, where the system allows it."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def output_of(command: Command, **environment: str) -> bytes:
    done = subprocess.run(command, capture_output=True, env={**os.environ, **environment})
    if done.returncode:
        said = (done.stderr or done.stdout)[-1000:].decode(errors="replace")
        raise WorkNotDoneError(f"{command[0]} exited with {done.returncode}: {said}")
    return done.stdout


def resident_bytes() -> int:
    """What the system holds for this process, so the allocator's waste counts too."""
    gc.collect()
    return int(require("psutil").Process().memory_info().rss)


def peak_bytes(command: Command) -> int:
    """The most that a command and its children held at once. Shared pages count for each."""
    psutil, peak = require("psutil"), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(_SAMPLING_INTERVAL)
    if process.returncode:
        raise WorkNotDoneError(f"{command[0]} exited with {process.returncode}")
    return peak
