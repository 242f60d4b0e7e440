"""A running sum gives what adding and subtracting its resources would."""

from random import Random

import pytest

from yarnsm.records import Resource
from yarnsm.records.resources import RunningSum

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
        assert running == RunningSum(total) != RunningSum(total + size)
