"""Test a scheduler against a whole cluster, with every fault. Run it:  pytest test_scheduler.py"""

from yarnsm.hosting import Scheduler
from yarnsm.simulation import simulate


def masters_on(node):
    return sum(container.is_master for container in node.containers.values())


class SpreadMasters(Scheduler):
    """No node gets two masters, so that losing one costs at most one application its master."""

    def schedule(self, node, cluster):
        for ask in cluster.asks():
            while ask.fits(node) and not (ask.for_master and masters_on(node)):
                cluster.allocate(ask, node)


def masters_are_spread(cluster):
    """An invariant of one's own. It is checked after every change, beside the built-in ones."""
    assert all(masters_on(node) <= 1 for node in cluster.nodes.values())


def test_spread_masters():
    simulate(SpreadMasters, runs=20, invariants=[masters_are_spread]).check()
