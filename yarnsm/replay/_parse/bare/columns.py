"""Which column or key holds what, however it is spelt."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from unicodedata import normalize

from yarnsm.replay._sources import RefusedFileError

_LONGEST_NAME = 100
_UNIT = re.compile(r"\(.*\)|\[.*\]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

_KINDS_OF_ID = "entity application app attempt appattempt container node job task"
_OTHER_IDS = frozenset(f"{kind}{end}" for kind in _KINDS_OF_ID.split() for end in ("", "id"))
_SPELLINGS = {
    "id": "id entityid identifier",
    "event": "event eventtype eventname trigger",
    "source": "from fromstate statefrom oldstate previousstate prevstate sourcestate previous",
    "target": "to tostate stateto newstate nextstate targetstate state currentstate status",
    "stamp": "time timestamp datetime eventtime timeutc timems ts at when date",
    "machine": "machine statemachine lifecycle",
}
"""For each field of a row, its names from the likeliest down."""

# Alone, a word like "source" may mean anything.
_PAIRS = [
    ("source", "target"),
    ("source", "dest"),
    ("src", "dst"),
    ("old", "new"),
    ("before", "after"),
]


def squash(name: str) -> str:
    """Return a name without its letter case and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", normalize("NFKC", name)).lower()


@lru_cache(maxsize=256)
def find_columns(header: tuple[str, ...]) -> Mapping[str, int]:
    """Return the position of each field that the header has."""
    names = [squash(_UNIT.sub("", name[:_LONGEST_NAME])) for name in header]
    chosen = {
        field: name
        for field, spellings in _SPELLINGS.items()
        for name in [spelling for spelling in spellings.split() if spelling in names][:1]
    }
    for source, target in _PAIRS:
        if "source" not in chosen and source in names and target in names:
            chosen |= {"source": source, "target": target}
    if "id" not in chosen and (others := [name for name in names if name in _OTHER_IDS]):
        if others[1:] and chosen.keys() & {"event", "target"}:
            raise RefusedFileError(f"{' or '.join(others)} could be the id; name one of them 'id'")
        chosen["id"] = others[0]
    columns = {field: names.index(name) for field, name in chosen.items()}
    for name in chosen.values():
        if names.count(name) > 1 and is_event_log(columns):
            raise RefusedFileError(f"it has more than one column named {name!r}")
    return columns


def is_event_log(columns: Mapping[str, int]) -> bool:
    return "id" in columns and ("event" in columns or "target" in columns)
