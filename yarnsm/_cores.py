"""The number of processor cores that this process may use."""

import os
import sys


def usable_cores() -> int:
    """Return how many cores this process may run on, which on Linux its affinity limits."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
