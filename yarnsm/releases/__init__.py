"""The transition tables of every Hadoop release from 2.2.0 on, as names only."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from functools import cache
from importlib import resources
from typing import NamedTuple

from yarnsm.errors import YarnsmError
from yarnsm.machine import Arc, Table

__all__ = ["MACHINES", "machine_named", "nearest_release", "releases", "table"]

MACHINES = {
    "app": "RMApp",
    "attempt": "RMAppAttempt",
    "container": "RMContainer",
    "node": "RMNode",
    "nm-container": "NMContainer",
    "nm-app": "NMApplication",
}
"""Each machine's name here, and in Hadoop."""

_ALIASES = {
    "rmappimpl": "app",
    "application": "app",
    "rmappattemptimpl": "attempt",
    "rmcontainerimpl": "container",
    "rmnodeimpl": "node",
    "containerimpl": "nm-container",
    "applicationimpl": "nm-app",
    **{hadoop_name.lower(): machine for machine, hadoop_name in MACHINES.items()},
    **{machine.replace("-", ""): machine for machine in MACHINES},
}
_VERSION = re.compile(r"v?([0-9]{1,4})\.([0-9]{1,4})(?:\.([0-9]{1,6}))?(?![0-9])")


def machine_named(name: str) -> str:
    """Return the machine with this name or Hadoop class name, in any letter case."""
    try:
        return _ALIASES[re.sub(r"[-_ ]", "", name.rpartition(".")[2].lower())]
    except KeyError:
        raise YarnsmError(f"no machine is named {name!r}; use {', '.join(MACHINES)}") from None


def releases() -> tuple[str, ...]:
    """Return the releases whose tables are known, oldest first."""
    return _load().releases


def version_key(version: str) -> tuple[int, int, int]:
    match = _VERSION.match(version.strip())
    if match is None:
        raise YarnsmError(f"{version!r} is not a Hadoop version such as 3.3.6")
    major, minor, patch = match.groups("0")
    return int(major), int(minor), int(patch)


def nearest_release(version: str) -> str:
    """Return the known release for a version such as 2.7.3-amzn-6, or the last before it."""
    key = version_key(version)
    earlier = [release for release in releases() if version_key(release) <= key]
    return earlier[-1] if earlier else releases()[0]


@cache
def table(machine: str, version: str | None = None) -> Table:
    """Return a machine's table in the release nearest to `version`, or in all releases together."""
    machine = machine_named(machine)
    release = None if version is None else releases().index(nearest_release(version))
    found: dict[str, list[list[str]]] = defaultdict(list)
    for (kind, *names), spans in _load().facts[machine]:
        if release is None or any(release in span for span in spans):
            found[kind].append(names)
    return Table(
        machine=machine,
        initial="NEW",
        states=tuple(name for (name,) in found["state"]),
        events=tuple(name for (name,) in found["event"]),
        arcs=tuple(Arc(source, event, target) for source, event, target in found["arc"]),
    )


def public_states(machine: str) -> dict[str, str | None]:
    """Return what each state of any release shows in reports. None is what showed before it."""
    return dict(_public().get(machine, {}))


@cache
def _public() -> dict[str, dict[str, str | None]]:
    """The charts' own, copied by a script, since building them takes longer than most replays."""
    found: dict[str, dict[str, str | None]] = json.loads(
        resources.files(__name__).joinpath("public.json").read_bytes()
    )
    return found


class _Data(NamedTuple):
    releases: tuple[str, ...]
    facts: dict[str, list[tuple[list[str], list[range]]]]


@cache
def _load() -> _Data:
    text = resources.files(__name__).joinpath("tables.txt").read_text(encoding="ascii")
    (_, *names), *lines = (line.split() for line in text.splitlines() if not line.startswith("#"))
    position = {name: index for index, name in enumerate(names)}
    data = _Data(tuple(names), {})
    for *fact, last in lines:
        if fact == ["machine"]:
            facts = data.facts[last] = []
        else:
            ends = (span.split("-") for span in last.split(","))
            facts.append((fact, [range(position[e[0]], position[e[-1]] + 1) for e in ends]))
    return data
