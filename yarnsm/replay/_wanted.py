"""Finding the one entity that a part of an id means."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from yarnsm.errors import YarnsmError
from yarnsm.replay._causes.diagnostics_alone import mentioned
from yarnsm.replay._history.history import History
from yarnsm.replay._ids import WHOLE_ID, host_of, owner_of
from yarnsm.replay._printable import printable
from yarnsm.replay._records import Detail, Kind
from yarnsm.replay._run import Logs

JOB, NODE, RM = "job", "node", "rm"

_WORDS = {JOB: JOB, NODE: NODE, RM: RM, "nm": NODE, "nodemanager": NODE, "resourcemanager": RM}
_OF_A_FRAMEWORK = re.compile(r"^(?:job|task|attempt|vertex|dag)_(\d+(?:_\d+)?).*")
"""MapReduce and Tez put their application's numbers in ids of their own."""
_FAMILY = re.compile(r"(?<!\d)(\d{13}_\d{4,})")
_NUMBER = re.compile(r"\d{4,}")
_RANKS = {"application": 0, "appattempt": 2, "container": 3}
_MOST_LISTED = 8


class Wanted:
    """What a user typed for an id."""

    def __init__(self, text: str) -> None:
        self._exactly = text
        self.text = text.strip().strip("\"',.")
        if not self.text:
            raise YarnsmError("name an application, an attempt, a container or a node")
        self.word = _WORDS.get(self.text.lower())
        """The kind of thing that it names, if it is no id but a word such as `job`."""
        self._part = _OF_A_FRAMEWORK.sub(r"application_\1", self.text.lower())
        self._family = f"application_{found[1]}" if (found := _FAMILY.search(self._part)) else None
        self._whole = re.compile(rf"(?<![a-z\d]){re.escape(self._part)}(?![a-z\d])")
        self._numbers = tuple(f"_{number}" for number in _NUMBER.findall(self._part))

    @property
    def application(self) -> str | None:
        """The application that it is, or is a part of, if it has all of that one's numbers."""
        return self._family

    @property
    def whole(self) -> str | None:
        """The application, attempt or container, if none of its id was left out."""
        return self._part if WHOLE_ID.fullmatch(self._part) else None

    def keeps(self, id: str) -> bool:
        """Return whether an id may be the one, or of the same application."""
        if id == self._exactly or self.text.lower() in id.lower():
            return True
        owner = owner_of(id)
        if self._family:
            return owner.startswith(self._family) or self._part in id.lower()
        return self._part in id.lower() or self._part in owner or owner.endswith(self._numbers)

    def is_its_event(self, detail: Detail) -> bool:
        return detail.kind == Kind.EVENT and self.keeps(detail.id)

    def candidates(self, logs: Logs) -> set[str]:
        """Return the ids in the logs that it may mean, and some others to show what is there."""
        history = logs.history(self._exactly)
        if self._exactly in history.ids() and not history.is_beneath_a_job:
            return {self._exactly}
        ids = set[str]().union(*logs.map(self._candidates_in))
        ids.update(record.id for record in logs.cluster.invalid_events.whole.values() if record.id)
        return {*ids, *map(owner_of, ids), *logs.cluster.node_managers}

    def _candidates_in(self, histories: Iterable[History]) -> set[str]:
        found, owners = set[str](), []
        for history in histories:
            if not history.is_beneath_a_job:
                owners.append(history.id)
                found.update(filter(self.keeps, (history.id, *history.ids(), *mentioned(history))))
        shown = _applications_or_all(owners)
        return {*found, *shown[:1], *shown[-1:]}

    def is_in(self, ids: Collection[str]) -> bool:
        return any(self._part in id.lower() for id in ids)

    def is_a_word_of(self, ids: Collection[str]) -> bool:
        return any(self._whole.search(id.lower()) for id in ids)

    def ports_among(self, ids: Collection[str], logs: Logs) -> set[str]:
        """Return the nodes of the one host that it names, if that has had several ports."""
        nodes = {id for id in ids if id in logs.cluster.nodes and self._whole.match(id.lower())}
        exact = {id for id in nodes if self._part == host_of(id).lower()} or nodes
        return exact if len(exact) > 1 == len(set(map(host_of, exact))) else set()

    def among(self, ids: Collection[str]) -> str:
        for text in (self._exactly, self.text):
            if text in ids:
                return text
        found = [id for id in ids if self._part in id.lower()]
        found = found or [id for id in ids if self.text.lower() in id.lower()]
        found = [id for id in found if self._whole.search(id.lower())] or found
        if not found:
            others = _some([*filter(self.keeps, ids)] or ids)
            raise YarnsmError(printable(f"these logs don't mention {self.text}{others}"))
        best = min(map(_rank, found))
        found = sorted(id for id in found if _rank(id) == best)
        if len(found) > 1:
            listed = [*found[:_MOST_LISTED], *(["..."] if found[_MOST_LISTED:] else [])]
            lines = [f"{self.text} could be any of {len(found):,}; give more of the id", *listed]
            raise YarnsmError("\n  ".join(map(printable, lines)))
        return found[0]


def _rank(id: str) -> int:
    """Return an order of preference, since a part of an application's id also fits its parts."""
    return _RANKS.get(id.partition("_")[0], 1)


def _applications_or_all(ids: Collection[str]) -> list[str]:
    return sorted(id for id in ids if _rank(id) == 0) or sorted(ids)


def _some(ids: Collection[str]) -> str:
    applications = _applications_or_all(ids)
    if len(applications) > 1:
        return f"; they run from {applications[0]} to {applications[-1]}"
    return f", only {applications[0]}" if applications else ""
