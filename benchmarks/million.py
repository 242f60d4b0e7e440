"""A million containers through one ResourceManager, beside the first 100,000."""

from __future__ import annotations

from benchmarks.cluster import BusyCluster, Shape
from benchmarks.errors import WorkNotDoneError
from benchmarks.figures import Figure, Results
from benchmarks.measuring import resident_bytes
from yarnsm import ResourceManager, Settings

# Enough jobs end in the first tenth to fill the list of completed applications.
SHAPE = Shape(nodes=100, per_second=500, services=10, jobs=40)

_LONGEST_LULL = 10


def run(quick: bool) -> Results:
    total, settings = 1_000_000, Settings()
    if quick:
        total = 20_000
        settings = Settings(max_completed_applications=10, max_completed_containers=200)
    with ResourceManager(settings) as rm:
        cluster, resident = BusyCluster(rm, SHAPE), []
        for tenth in range(1, 11):
            play_until(cluster, total * tenth // 10)
            resident.append(resident_bytes() / 1e6)
        cluster.verify()
    yield (
        f"{cluster.completed:,} containers on {SHAPE.nodes} nodes, of {SHAPE.services} "
        f"applications that never end and {cluster.finished_jobs:,} that came and went. Nothing is "
        "logged. The process's memory is read after each tenth, and flat means within 5%."
    )
    yield Figure(f"memory after {total // 10:,}", resident[:1], "MB")
    yield Figure(f"memory after {total:,}", resident[-1:], "MB")
    yield Figure(
        "the most after that / the first", [max(resident[1:]) / resident[0]], "x", at_most=1.05
    )


def play_until(cluster: BusyCluster, completed: int) -> None:
    while cluster.completed < completed:
        if not (cluster.run(1) or cluster.run(_LONGEST_LULL)):
            raise WorkNotDoneError(f"the cluster stalled after {cluster.completed:,} containers")
