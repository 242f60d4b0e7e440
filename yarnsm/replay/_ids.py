"""How ids relate. They stay text here, since a bare log's may be any string."""

from __future__ import annotations

import re
from functools import lru_cache

APP = r"application_\d+_\d+"
ATTEMPT = r"appattempt_\d+_\d+_\d+"
CONTAINER = r"container_(?:e\d+_)?\d+_\d+_\d+_\d+"
NODE = r"(?<![\w.-])(?:[\w.-]{1,255}+|\[?(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}\]?):-?\d+"
WHOLE_ID = re.compile(f"{APP}|{ATTEMPT}|{CONTAINER}")

_MACHINES = {
    "application": ("app", "nm-app"),
    "appattempt": ("attempt",),
    "container": ("container", "nm-container"),
}
_PART = re.compile(r"(?:appattempt|container(?:_e\d+)?)_(\d+_\d+)_(\d{1,9})(?:_\d+)?", re.ASCII)


def machines_for(id: str) -> tuple[str, ...]:
    """Return the machines that an id's first word allows, the ResourceManager's first."""
    return _MACHINES.get(id.partition("_")[0], ("node",))


@lru_cache(maxsize=1024)
def owner_of(id: str) -> str:
    """Return the application of an attempt or a container. Anything else is its own owner."""
    return f"application_{found[1]}" if (found := _PART.fullmatch(id)) else id


def host_of(node: str) -> str:
    """Return a node's id without its port."""
    return node.rpartition(":")[0] or node


def attempt_of(id: str) -> str | None:
    """Return the attempt that a container's id names."""
    found = _PART.fullmatch(id)
    return f"appattempt_{found[1]}_{int(found[2]):06}" if found else None
