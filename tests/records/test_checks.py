from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Protocol

import pytest

from yarnsm.lifecycles import container
from yarnsm.records import ContainerId, RecordError, record
from yarnsm.records.checks import check

if TYPE_CHECKING:
    from decimal import Decimal


class Closable(Protocol):
    def close(self) -> None: ...


@record
class Odd:
    anything: Any = None
    thing: object = None
    notes: Mapping[str, Any] | None = None
    either: int | str = 0
    choice: Literal["a"] = "a"
    call: Callable[[], None] | None = None
    price: Decimal | None = None
    file: Closable | None = None
    parent: Odd | None = None
    count: int = 0


@record
class Evicted(container.Kill):
    priority: int = 0


def test_fields_that_are_not_understood_are_passed_over_and_the_rest_are_checked():
    values = {"a": True, "b": [None, 2**99]}
    check(Odd(True, True, values, 1.5, "b", 1, "dear", 1, Odd()), Odd)
    with pytest.raises(RecordError, match=r"Odd\.parent\.count: expected int"):
        check(Odd(price=1, parent=Odd(count="1")), Odd)
    with pytest.raises(RecordError, match=r"Odd\.notes: expected str"):
        check(Odd(notes={1: 1}), Odd)


def test_a_users_own_field_has_no_range_but_an_inherited_one_has():
    id = ContainerId.parse("container_1_0001_01_000001")
    check(Evicted(id, priority=2**99), Evicted)
    with pytest.raises(RecordError, match=r"Evicted\.exit_status"):
        check(Evicted(id, exit_status=2**31), Evicted)
