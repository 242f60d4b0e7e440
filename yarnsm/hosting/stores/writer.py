"""Batches writes to a state store, so that threads that save at once share one commit."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence

from yarnsm.hosting.errors import StoreError
from yarnsm.hosting.stores.base import Change, StateStore


class StoreWriter:
    def __init__(self, store: StateStore) -> None:
        self._store = store
        # Not a plain lock: a thread whose changes are written must not queue behind the next write.
        self._turn = threading.Condition()
        self._writer: int | None = None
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
            self._turn.wait_for(lambda: self.confirmed >= upto or self._is_free())
            if self.confirmed >= upto:  # another thread's commit took them along
                return
            if not self._open:
                raise StoreError("the state store was closed before this was saved")
            self._writer = threading.get_ident()
        batch: Sequence[Change] = ()
        try:
            batch = self._write()
            confirm(batch)
        finally:
            with self._turn:
                self.confirmed += len(batch)
                self._writer = None
                self._turn.notify_all()

    def close(self) -> None:
        with self._turn:
            self._turn.wait_for(self._is_free)
            if self._open:
                self._open = False
                self._store.close()

    def _is_free(self) -> bool:
        return self._writer in (None, threading.get_ident())  # an observer may close from `confirm`

    def _write(self) -> Sequence[Change]:
        batch = [self._unwritten.popleft() for _ in range(len(self._unwritten))]
        try:
            self._store.write(batch)
        except BaseException as error:
            self._unwritten.extendleft(reversed(batch))
            if isinstance(error, StoreError) or not isinstance(error, Exception):
                raise
            raise StoreError(f"the state store failed: {error!r}") from error
        return batch
