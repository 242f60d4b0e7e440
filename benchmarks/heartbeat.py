"""A heartbeat that changes nothing, from a node that holds few containers or many."""

from __future__ import annotations

from contextlib import ExitStack
from functools import partial

from benchmarks.cluster import BusyCluster, Shape
from benchmarks.errors import check
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import in_turns, timed
from yarnsm import ResourceManager

_SLOTS = 1, 10, 100


def run(quick: bool) -> Results:
    nodes, seconds = (10, 5) if quick else (100, 100)
    yield (
        f"{nodes} full nodes list the same statuses again, and no ask waits. The time includes "
        "making each request."
    )
    with ExitStack() as stack:
        samplers = {}
        for slots in _SLOTS:
            rm = stack.enter_context(ResourceManager())
            cluster = BusyCluster(rm, Shape(nodes, 0, slots, services=1))
            cluster.fill()
            check("live containers", cluster.live(), nodes * slots)
            samplers[f"a heartbeat that lists {slots}"] = partial(cost, cluster, seconds)
        costs = in_turns(samplers, 5)
    for name, samples in costs.items():
        yield Figure(name, samples, "us")
    fewest, *_, most = costs.values()
    yield Figure(f"cost with {_SLOTS[-1]} / cost with {_SLOTS[0]}", ratios(most, fewest), "x")


def cost(cluster: BusyCluster, seconds: int) -> float:
    spent, completed = timed(cluster.run, seconds)
    check("containers completed", completed, 0)
    return 1e6 * spent / (seconds * cluster.shape.nodes)
