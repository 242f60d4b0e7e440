"""Checks of what a host is given that is not a record."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from yarnsm.lifecycles.effects import Request
from yarnsm.lifecycles.inputs import Input
from yarnsm.records.checks import check


def check_input(input: Input) -> None:
    # A user's event may have fields of any type, and what is no input is the engine's to refuse.
    with suppress(TypeError, NameError):
        check(input, type(input))


def requests_to_hold(classes: Collection[type[Request]]) -> set[type[Request]]:
    for each in classes:
        if not (isinstance(each, type) and issubclass(each, Request)):
            raise TypeError(f"hold takes classes such as effects.SaveApplication, not {each!r}")
    return set(classes)
