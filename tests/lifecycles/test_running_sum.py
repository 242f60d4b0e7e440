"""A running sum gives what adding and subtracting its resources would."""

import pickle
from copy import copy
from random import Random

import attrs
import pytest

from yarnsm import MemoryHost
from yarnsm.lifecycles.running_sum import RunningSum
from yarnsm.records import Resource

SIZES = Resource(1024, 1), Resource(3, 0, {"gpu": 2}), Resource(0, 2, {"disk": "1Gi"})


@pytest.mark.parametrize("sizes", [SIZES[:1], SIZES, (*SIZES, Resource(1, 1, {"disk": "5M"}))])
def test_it_equals_the_sum_of_resources(sizes):
    random, limit = Random(1), Resource(9000, 9, {"gpu": 4})
    running, total = RunningSum(sizes[-1]), sizes[-1]
    for _ in range(200):
        size, times = random.choice(sizes), random.choice([1, -1])
        running.add(size, times)
        total = total + size if times == 1 else total - size
        assert (running.total(), running.left_of(limit)) == (total, limit - total)


@pytest.mark.parametrize("holder", ["totals", "node"])
@pytest.mark.parametrize("duplicate", [copy, attrs.evolve])
def test_used_is_still_an_ordinary_field(holder, duplicate):
    host = MemoryHost()
    node, job = host.add_node(), host.submit("job")
    original = host.engine.totals if holder == "totals" else node
    before = duplicate(original)
    size = host.allocate(job, node).allocation.resource
    assert (before.used, original.used) == (Resource(), size)
    assert attrs.asdict(original, recurse=False)["used"] == size
    original.used += size
    assert (before.used, original.used) == (Resource(), size * 2)


def test_totals_can_be_pickled():
    totals = attrs.evolve(MemoryHost().engine.totals, used=SIZES[1])
    assert pickle.loads(pickle.dumps(totals, 0)) == totals
