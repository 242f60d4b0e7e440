"""Which share of the work each record goes to.

A share owns some applications, with their attempts and containers. It also follows what any of
them may depend on: nodes, and whatever a daemon says of itself. The first share owns those.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from zlib import crc32

from attrs import frozen

from yarnsm.replay.ids import owner_of
from yarnsm.replay.records import Detail, Record, Transition

_owner_of = lru_cache(maxsize=1 << 16)(owner_of)


def subject(record: Record) -> str:
    """The entity that a record is about. The lines of a refusal say so only together."""
    return record.id if isinstance(record, Transition | Detail) else ""


@frozen
class Sharing:
    count: int
    pinned: frozenset[str]
    """The applications of event logs, which the first share checks whole."""
    marks: frozenset[Hashable]
    """The content of the records by which a log is known to start inside another."""

    def home(self, id: str) -> int | None:
        """The one share that follows an entity; None if all do."""
        if not (owner := _owner_of(id)).startswith("application_"):
            return None
        return 0 if owner in self.pinned else crc32(owner.encode(errors="replace")) % self.count

    def deal(self, records: Sequence[Record]) -> list[list[int]]:
        """For each share, the positions of the records of one chunk that it gets.

        Beside those that it follows, it overhears enough to know when and of what the daemon spoke:
        the first and the last of each kind, between one of the daemon's own lines and the next.
        """
        hands: list[list[int]] = [[] for _ in range(self.count)]
        for_all: set[int] = set()
        latest: dict[object, int] = {}
        for position, record in enumerate(records):
            kind = record.machine if isinstance(record, Transition) else bool(record.stamp)
            home = self.home(id := subject(record))
            if home is None or kind not in latest or record[2:] in self.marks:
                for_all.add(position)
            else:
                hands[home].append(position)
            if id:
                latest[kind] = position
            else:
                for_all.update(latest.values())
                latest.clear()
        for_all.update(latest.values())
        return [sorted(for_all.union(hand)) for hand in hands]
