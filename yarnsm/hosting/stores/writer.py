"""Changes on their way to the store. Threads that save at once share one commit."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence

from yarnsm.hosting.errors import StoreError
from yarnsm.hosting.stores.base import Change, StateStore


class StoreWriter:
    def __init__(self, store: StateStore) -> None:
        self._store = store
        self._turn = threading.RLock()
        self._unwritten: deque[Change] = deque()
        self._open = True
        self.queued = 0
        """How many changes have ever been added."""
        self.confirmed = 0

    def add(self, change: Change) -> None:
        self._unwritten.append(change)
        self.queued += 1

    def flush(self, upto: int, confirm: Callable[[Sequence[Change]], None]) -> None:
        """See that the first `upto` changes are written, and `confirm` each batch in order."""
        with self._turn:
            if self.confirmed >= upto:  # another thread's commit took them along
                return
            if not self._open:
                raise StoreError("the state store was closed before this was saved")
            batch = [self._unwritten.popleft() for _ in range(len(self._unwritten))]
            try:
                self._store.write(batch)
            except BaseException as error:
                self._unwritten.extendleft(reversed(batch))
                if isinstance(error, StoreError) or not isinstance(error, Exception):
                    raise
                raise StoreError(f"the state store failed: {error!r}") from error
            try:
                confirm(batch)
            finally:
                self.confirmed += len(batch)

    def close(self) -> None:
        with self._turn:
            if self._open:
                self._open = False
                self._store.close()
