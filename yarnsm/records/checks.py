"""Whether a value is what its annotations say.

Records don't check themselves, since the engine makes millions. Hosts check what comes in, so that
a slip is refused at its own call, and does not break a store or somebody else's report later.
"""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache, wraps
from types import NoneType
from typing import Any, ParamSpec, TypeVar

import attrs

from yarnsm.records.base import Record, RecordError
from yarnsm.records.ids import Id
from yarnsm.records.shapes import Field, ListOf, MapOf, fields_of, is_message, shape_of

P = ParamSpec("P")
T = TypeVar("T")
_Check = Callable[[Any], None]


def check(value: object, cls: type, *, but: str | None = None) -> None:
    """Raise a RecordError that names the field at fault. Fields called `but` are passed over."""
    try:
        _check_of(cls, but)(value)
    except RecordError as error:
        raise error.within(cls.__name__) if error.place else error from None


def checked(method: Callable[P, T]) -> Callable[P, T]:
    """Check each argument of a method against its annotation."""
    names = list(inspect.signature(method).parameters)

    @cache
    def checks() -> list[tuple[str, _Check, bool]]:
        hints = typing.get_type_hints(method)
        shapes = ((name, *shape_of(hints[name])) for name in names[1:])
        return [(name, _check_of(shape, None), optional) for name, shape, optional in shapes]

    @wraps(method)
    def checking(*args: P.args, **kwargs: P.kwargs) -> T:
        given = {**dict(zip(names, args, strict=False)), **kwargs}
        for name, check_argument, optional in checks():
            if name in given and not (optional and given[name] is None):
                _within(name, check_argument, given[name])
        return method(*args, **kwargs)

    return checking


def _build_check(shape: Any, but: str | None) -> _Check:
    if type(shape) is ListOf:
        return _list_check(_check_of(shape.item, but))
    if type(shape) is MapOf:
        return _map_check(_check_of(shape.key, but), _check_of(shape.value, but))
    if attrs.has(shape):
        return _record_check(shape, but)

    def check_value(value: object) -> None:
        if not _is_a(value, shape):
            raise _mismatch(shape, value)

    return check_value


_check_of: Callable[[Any, str | None], _Check] = cache(_build_check)


def _list_check(check_item: _Check) -> _Check:
    def check_list(items: Any) -> None:
        if not isinstance(items, tuple | list):
            raise _mismatch(list, items)
        for index, item in enumerate(items):
            _within(f"[{index}]", check_item, item)

    return check_list


def _map_check(check_key: _Check, check_value: _Check) -> _Check:
    def check_map(items: Any) -> None:
        if not isinstance(items, Mapping):
            raise _mismatch(dict, items)
        for key, value in items.items():
            check_key(key)
            _within(f"[{key!r}]", check_value, value)

    return check_map


def _record_check(cls: type, but: str | None) -> _Check:
    fields = [
        (field.name, field.default, _plain_types(field), _check_of(field.shape, but))
        for field in fields_of(cls)
        if field.name not in (but, "unknown_fields")
    ]

    def check_record(record: object) -> None:
        if not isinstance(record, cls):
            raise _mismatch(cls, record)
        for name, default, plain_types, check_field in fields:
            value = getattr(record, name)
            if value is not default and type(value) not in plain_types:
                _within(name, check_field, value)

    return check_record


def _plain_types(field: Field) -> set[object]:
    """The types of value that need no closer look."""
    compound = isinstance(field.shape, ListOf | MapOf) or attrs.has(field.shape)
    return {*([] if compound else [field.shape]), *([NoneType] if field.optional else [])}


def _within(place: str, check_value: _Check, value: object) -> None:
    try:
        check_value(value)
    except RecordError as error:
        raise error.within(place) from None


def _is_a(value: object, cls: type) -> bool:
    if type(value) is bool:
        return cls is bool
    if issubclass(cls, Enum) and type(value) is str:  # a state equals its name
        return value in cls.__members__
    return isinstance(value, (int, float) if cls is float else cls)


def _mismatch(cls: type, value: object) -> RecordError:
    wanted = f"one of {', '.join(cls.__members__)}" if issubclass(cls, Enum) else cls.__name__
    hint = ""
    if issubclass(cls, Id) and isinstance(value, str):
        hint = f"; see {cls.__name__}.parse"
    elif issubclass(cls, Record) and is_message(type(value)):
        hint = f"; see {cls.__name__}.from_proto"
    return RecordError(f"expected {wanted}, not the {type(value).__name__} {value!r:.60}{hint}")
