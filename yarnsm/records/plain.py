"""Conversion of any attrs class to and from what JSON can hold.

Ids are written as text, enums by name and bytes as base64. A field at its default is left out.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from enum import Enum
from typing import Any, TypeVar

import attrs

from yarnsm.records.errors import RecordError
from yarnsm.records.shapes import ListOf, MapOf, Shape, WrittenAsText, fields_of, is_message

T = TypeVar("T")


def dump_fields(value: Any) -> dict[str, Any]:
    found = {}
    for field in attrs.fields(type(value)):
        item = getattr(value, field.name)
        if item is not field.default and item != field.default:
            found[field.name] = dump(item)
    return found


def dump(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool, float):
        return value
    if isinstance(value, WrittenAsText):
        return str(value)
    if isinstance(value, Enum):
        return value.value if isinstance(value, int) else value.name
    if isinstance(value, str | int | float):  # a subclass, such as NumPy's
        return value
    if isinstance(value, tuple | list):
        return [dump(item) for item in value]
    if isinstance(value, Mapping):
        return {dump(key): dump(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return base64.b64encode(value).decode("ascii")
    if attrs.has(type(value)):
        return dump_fields(value)
    if is_message(type(value)):
        return dump(value.SerializePartialToString(deterministic=True))
    raise RecordError(f"a {type(value).__name__} can't be serialised")


def load_fields(cls: type[T], data: object) -> T:
    try:
        return _load_fields(cls, data)
    except RecordError as error:
        raise error.within(cls.__name__) from None


def check_loadable(shape: Shape, outer: tuple[type, ...] = ()) -> None:
    """Raise a RecordError if this type, or one inside it, can't be loaded."""
    if isinstance(shape, ListOf):
        check_loadable(shape.item, outer)
    elif isinstance(shape, MapOf):
        check_loadable(shape.key, outer)
        check_loadable(shape.value, outer)
    elif shape in (Any, *outer) or issubclass(shape, WrittenAsText | Enum) or is_message(shape):
        return
    elif attrs.has(shape):
        try:
            fields = fields_of(shape)
        except (TypeError, NameError, KeyError) as error:
            raise RecordError(f"its annotations can't be used: {error}") from None
        for field in fields:
            try:
                check_loadable(field.shape, (*outer, shape))
            except RecordError as error:
                raise error.within(field.name) from None
    elif shape not in (str, int, float, bool, bytes, list, dict):
        raise RecordError(f"a {shape.__name__} is neither a JSON value nor an attrs class")


def check_round_trip(value: Any) -> None:
    """Raise a RecordError unless each field comes back equal from JSON."""
    try:
        back = _load_fields(type(value), json.loads(json.dumps(dump_fields(value))))
    except TypeError as error:  # a key that JSON can't hold, or a field that is no argument
        raise RecordError(str(error)) from None
    for field in fields_of(type(value)):
        if (loaded := getattr(back, field.name)) != (given := getattr(value, field.name)):
            raise RecordError(f"{given!r:.60} would come back as {loaded!r:.60}", field.name)


def _load_fields(cls: type[T], data: object) -> T:
    if not isinstance(data, Mapping):
        raise _mismatch("an object", data)
    fields = fields_of(cls)
    if strays := data.keys() - {field.name for field in fields}:
        raise RecordError("there is no such field", min(map(str, strays)))
    values: dict[str, Any] = {}
    for field in fields:
        if field.name not in data:
            if field.required:
                raise RecordError("this field is required", field.name)
        elif data[field.name] is None and field.optional:
            values[field.name] = None
        else:
            values[field.name] = _load_at(field.name, field.shape, data[field.name])
    return cls(**values)


def _load_at(place: str, shape: Shape, data: Any) -> Any:
    try:
        return _load(shape, data)
    except RecordError as error:
        raise error.within(place) from None


def _load(shape: Shape, data: Any) -> Any:
    if shape is Any:
        return data
    if isinstance(shape, ListOf):
        items = enumerate(_expect(data, list, "a list"))
        return shape.made_as(_load_at(f"[{index}]", shape.item, item) for index, item in items)
    if isinstance(shape, MapOf):
        pairs = _expect(data, Mapping, "an object").items()
        return {_load_key(shape.key, k): _load_at(f"[{k!r}]", shape.value, v) for k, v in pairs}
    if issubclass(shape, WrittenAsText):
        return shape.parse(_expect(data, str, "an id"))
    if issubclass(shape, Enum):
        return _load_enum(shape, data)
    if attrs.has(shape):
        return _load_fields(shape, data)
    if shape is bytes or is_message(shape):
        return _load_bytes(shape, _expect(data, str, "base64 text"))
    if type(data) is shape or (shape is float and type(data) is int):
        return shape(data)
    raise _mismatch(shape.__name__, data)


def _load_key(shape: Shape, key: Any) -> Any:
    is_numeral = shape is int and isinstance(key, str) and key.removeprefix("-").isdecimal()
    return int(key) if is_numeral else _load(shape, key)  # JSON turns every key into text


def _load_enum(cls: type[Enum], data: object) -> Enum:
    try:
        return cls[data] if isinstance(data, str) else cls(data)
    except (KeyError, ValueError):
        raise _mismatch("one of " + ", ".join(cls.__members__), data) from None


def _load_bytes(shape: Any, text: str) -> Any:
    try:
        data = base64.b64decode(text, validate=True)
        return data if shape is bytes else shape.FromString(data)
    except Exception as error:  # protobuf's error can't be named without importing it
        raise RecordError(f"can't be decoded: {error}") from None


def _expect(data: Any, kind: type, wanted: str) -> Any:
    if not isinstance(data, kind):
        raise _mismatch(wanted, data)
    return data


def _mismatch(wanted: str, data: object) -> RecordError:
    return RecordError(f"expected {wanted}, not {repr(data)[:60]}")
