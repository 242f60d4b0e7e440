"""Work done by several processes if that pays, with its results in order."""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_work: Any = None


def can_fork() -> bool:
    """Return whether forking, which is quickest and needs no `__main__` guard, is safe."""
    return sys.platform == "linux" and threading.active_count() == 1


def in_order(
    work: Callable[[Item], Value], items: Iterable[Item], processes: int
) -> Generator[Value, None, None]:
    """Yield `work` of each item. A process gets `work` once, so it may hold much."""
    if processes < 2:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    pool = ProcessPoolExecutor(processes, context, _take_work, (work,))
    ahead: deque[Future[Value]] = deque()
    try:
        for item in items:
            ahead.append(pool.submit(_do, item))
            if len(ahead) > 2 * processes:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _take_work(work: object) -> None:
    global _work
    bytes(16 << 20)  # once glibc has freed so large a block, it keeps smaller ones for reuse
    _work = work


def _do(item: object) -> Any:
    return _work(item)
