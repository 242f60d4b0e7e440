"""A 10,000-node cluster on one core, beside one of a tenth the size."""

from __future__ import annotations

from typing import NamedTuple

from benchmarks.cluster import BusyCluster, Shape, check_log, logging_to_a_file
from benchmarks.errors import check
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import in_a_new_process, keep_to_cores, resident_bytes, timed
from yarnsm import ResourceManager

_SAMPLES = 5


class Measured(NamedTuple):
    bytes_per_container: float
    seconds: list[float]
    """How long each of the cluster's seconds took to play."""


def run(quick: bool) -> Results:
    nodes, seconds = (1000, _SAMPLES) if quick else (10_000, 4 * _SAMPLES)
    large, small = Shape(nodes, nodes // 20), Shape(nodes // 10, nodes // 200)
    yield (
        f"{nodes:,} nodes hold {nodes * large.slots:,} containers. In each of the cluster's "
        f"seconds every node lists its {large.slots} in a heartbeat, and {large.per_second} end "
        "and are replaced. It logs at INFO to a file. Time and memory include those of the "
        "stand-in nodes and masters; memory is the process's growth as the nodes fill."
    )
    keep_to_cores(1)  # the two sizes run one after the other, since they must not share a heap
    big = in_a_new_process(measure, large, seconds)
    little = in_a_new_process(measure, small, 10 * seconds)
    costs = []
    for shape, measured in (large, big), (small, little):
        costs.append([1e6 * mean / shape.per_second for mean in _means(measured.seconds)])
        yield Figure(f"cost at {shape.nodes:,} nodes, heartbeats included", costs[-1], "us each")
    yield Figure("cost per container, large / small", ratios(*costs), "x", at_most=1.5)
    yield Figure("memory per live container", [big.bytes_per_container], "bytes", at_most=1500)
    yield Figure("time to play one of the cluster's seconds", _means(big.seconds), "s", at_most=1)
    yield Figure("the same, over the whole run", [sum(big.seconds) / seconds], "s")
    yield Figure("the slowest single second", [max(big.seconds)], "s")


def measure(shape: Shape, seconds: int) -> Measured:
    with logging_to_a_file() as log, ResourceManager() as rm:
        cluster, slots = BusyCluster(rm, shape), shape.nodes * shape.slots
        empty = resident_bytes()
        cluster.fill()
        grown = resident_bytes() - empty
        check("live containers at the start", cluster.live(), slots)
        cluster.run(2)
        spent, completed = zip(*(timed(cluster.run, 1) for _ in range(seconds)), strict=True)
        check("containers completed each second", set(completed), {shape.per_second})
        check("live containers at the end", cluster.live(), slots)
        cluster.verify()
        check_log(log, cluster.completed, shape)
    return Measured(grown / slots, list(spent))


def _means(seconds: list[float]) -> list[float]:
    """Over stretches of the run, so that the collector's pauses are in the samples."""
    size = len(seconds) // _SAMPLES
    return [sum(seconds[n * size : (n + 1) * size]) / size for n in range(_SAMPLES)]
