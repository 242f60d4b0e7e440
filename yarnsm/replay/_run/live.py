"""Findings told while a pipe is still open."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable

from yarnsm.replay._check.cluster import ClusterLog
from yarnsm.replay._check.tracker import Tracker
from yarnsm.replay._history.history import History
from yarnsm.replay._parse.batch import Batch, unpack
from yarnsm.replay._records import InvalidEventLine, Remark, Transition
from yarnsm.replay._selection import Selection
from yarnsm.replay.result import Finding

_MOST_FOLLOWED = 10_000
"""Applications. The result is made from all the records again, so it forgets none."""


class LiveFindings:
    """Checks each batch as it comes, and tells the listener once for each line."""

    def __init__(
        self, cluster: ClusterLog, selection: Selection, listener: Callable[[Finding], None]
    ) -> None:
        self._cluster, self._selection, self._listener = cluster, selection, listener
        self._trackers: OrderedDict[str, Tracker] = OrderedDict()
        self._told: set[tuple[str, int]] = set()

    def take(self, batch: Batch, lines_before: int) -> None:
        cluster, records = self._cluster, batch.outline.records()
        changed = [cluster.nodes[each.id] for each in records if type(each) is Transition]
        parcels = ((lines_before, parcel) for parcel in batch.parcels.values())
        for owner, own in unpack(parcels).items():
            tracker = self._trackers[owner] = self._trackers.pop(owner, Tracker(owner))
            tracker.feed(own, cluster.span_at)
            changed.append(tracker)
        while len(self._trackers) > _MOST_FOLLOWED:
            self._trackers.popitem(last=False)
        found = [(finding, tracker) for tracker in changed for finding in tracker.findings]
        if any(type(each) in (Remark, InvalidEventLine) for each in records):
            others = (*cluster.findings.first(), *cluster.invalid_events.findings.values())
            found += [(finding, Tracker("")) for finding in others]
        for finding, tracker in sorted(found, key=lambda pair: pair[0].line):
            if (place := (finding.file, finding.line)) not in self._told:
                app = History(tracker, cluster).application if self._selection else None
                if self._selection.shows(finding, app):
                    self._told.add(place)
                    self._listener(finding)
