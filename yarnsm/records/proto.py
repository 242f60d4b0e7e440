"""Conversion of any record to and from its protobuf message.

Fields pair up by name, ignoring letter case and underscores. Three conventions cover the rest:
an enum's names may have a prefix on the wire; a mapping is a repeated pair; and a message that
only wraps one field, such as PriorityProto, is that field.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from yarnsm import wire
from yarnsm._floats import shortest
from yarnsm._text import all_encodable
from yarnsm.records import framing
from yarnsm.records.errors import RecordError
from yarnsm.records.shapes import (
    Field,
    ListOf,
    MapOf,
    Shape,
    WrittenAsMessage,
    fields_of,
    is_message,
    per_class,
)

R = TypeVar("R", bound=WrittenAsMessage)

FOR_A_PROCESS = "command", "environment"
"""Fields whose text is never spelt out, since a process needs the very bytes."""

_REFUSALS = RecordError, TypeError, ValueError, AttributeError  # the last three are protobuf's

_Reader = Callable[[Any], Any]


def message_class(cls: type[WrittenAsMessage]) -> Any:
    return getattr(wire, cls.message_name or f"{cls.__name__}Proto")


def to_message(record: WrittenAsMessage) -> Any:
    message = message_class(type(record))()
    with _at(type(record).__name__):
        _write_record(record, message)
    return message


def to_bytes(record: WrittenAsMessage) -> bytes:
    message = to_message(record)
    _require_whole(type(record), message)
    data: bytes = message.SerializeToString(deterministic=True)
    return data


def from_message(cls: type[R], message: Message) -> R:
    expected = message_class(cls)
    if isinstance(message, bytes):
        raise RecordError("expected a message, not its bytes; see from_bytes", cls.__name__)
    if (name := message.DESCRIPTOR.name) != expected.DESCRIPTOR.name:
        raise RecordError(f"expected {expected.DESCRIPTOR.name}, not {name}", cls.__name__)
    if not isinstance(message, expected):  # the same message from another library's classes
        return from_bytes(cls, message.SerializePartialToString())
    _require_whole(cls, message)
    with _at(cls.__name__):
        return _read_record(cls, message)


def from_bytes(cls: type[R], data: bytes) -> R:
    return from_message(cls, parse(cls, data))


def parse(cls: type[WrittenAsMessage], data: bytes) -> Any:
    """Return the message of a record's class, or raise a RecordError that places the damage."""
    message = message_class(cls)()
    try:
        message.MergeFromString(data)
    except (DecodeError, UnicodeDecodeError):
        raise framing.find_damage(message.DESCRIPTOR, data).within(cls.__name__) from None
    return message


def _require_whole(cls: type[WrittenAsMessage], message: Any) -> None:
    if not message.IsInitialized():
        place = message.FindInitializationErrors()[0]
        raise RecordError("this field is required", f"{cls.__name__}.{place}")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except _REFUSALS as error:
        raise _placed(error, place) from None


def _placed(error: Exception, place: str) -> RecordError:
    return error.within(place) if isinstance(error, RecordError) else RecordError(str(error), place)


@per_class
def paired_fields(cls: type[WrittenAsMessage]) -> tuple[tuple[Field, Any], ...]:
    """Return each of the record's fields, with the descriptor of its field in the message."""
    on_wire = {_normalised(field.name): field for field in message_class(cls).DESCRIPTOR.fields}
    return tuple(
        (field, on_wire[_normalised(field.metadata.get("wire", field.name))])
        for field in fields_of(cls)
        if field.name != "unknown_fields"
    )


def scalar_type(cls: type[WrittenAsMessage], name: str) -> int:
    """Return the protobuf type of a field, or of the value that its wrapper or pair holds."""
    descriptor = next(each for field, each in paired_fields(cls) if field.name == name)
    inner = descriptor.message_type
    return int((inner.fields[-1] if inner and inner.fields else descriptor).type)


def _normalised(name: str) -> str:
    return name.replace("_", "").lower()


@cache
def _enum_numbers(cls: type[Enum], descriptor: Any) -> dict[Any, int]:
    def number(name: str) -> int:
        fits = (value for value in descriptor.values if f"_{value.name}".endswith(f"_{name}"))
        return int(min(fits, key=lambda value: len(value.name)).number)

    return {member: number(member.name) for member in cls}


@cache
def _enum_members(cls: type[Enum], descriptor: Any) -> dict[int, Enum]:
    return {number: member for member, number in _enum_numbers(cls, descriptor).items()}


def _is_record(shape: Shape) -> bool:
    return isinstance(shape, type) and issubclass(shape, WrittenAsMessage)


def _is_wrapper(shape: Shape, field: Any) -> bool:
    if field.message_type is None or _is_record(shape) or is_message(shape):
        return False
    return not framing.is_repeated(field)


def _write_record(record: WrittenAsMessage, message: Any) -> None:
    message.SetInParent()
    if record.unknown_fields:  # first, so that a field which the record now sets wins over them
        message.MergeFromString(record.unknown_fields)
    for source, field, descriptor, is_repeated in _written_fields(type(record)):
        if (value := getattr(record, source)) is None:
            continue
        if is_repeated and type(value) in (tuple, dict) and not value:
            continue
        if field.name not in FOR_A_PROCESS:
            value = all_encodable(value)  # one odd byte must not fail a whole listing
        try:
            _write(field.shape, value, message, descriptor)
        except _REFUSALS as error:
            raise _placed(error, field.name) from None


@per_class
def _written_fields(cls: type[WrittenAsMessage]) -> tuple[tuple[str, Field, Any, bool], ...]:
    """Return each field with the attribute to write, its descriptor and whether it is repeated."""
    return tuple(
        (field.metadata.get("writes", field.name), field, on, framing.is_repeated(on))
        for field, on in paired_fields(cls)
    )


def _write(shape: Shape, value: Any, message: Any, field: Any) -> None:
    if field.message_type is None and not isinstance(shape, ListOf):
        setattr(message, field.name, _to_scalar(shape, value, field))
        return
    place = getattr(message, field.name)
    if _is_wrapper(shape, field):
        place.SetInParent()
        _write(shape, value, place, field.message_type.fields[0])
    elif isinstance(shape, MapOf):
        key_field, value_field = field.message_type.fields
        for key, item in value.items():
            entry = place.add()
            _write(shape.key, key, entry, key_field)
            _write(shape.value, item, entry, value_field)
    elif not isinstance(shape, ListOf):
        _fill(shape, value, place)
    elif field.message_type is None:
        place.extend(_to_scalar(shape.item, item, field) for item in value)
    else:
        for item in value:
            _fill(shape.item, item, place.add())


def _fill(shape: Any, value: Any, message: Any) -> None:
    if not isinstance(value, shape):
        raise RecordError(f"expected {shape.__name__}, not {type(value).__name__}")
    if isinstance(value, WrittenAsMessage):
        _write_record(value, message)
    else:
        message.CopyFrom(value)


def _to_scalar(shape: Any, value: Any, field: Any) -> Any:
    if field.enum_type is None:
        return value
    try:
        return _enum_numbers(shape, field.enum_type)[value]
    except KeyError:
        raise RecordError(f"{value!r} is not a {shape.__name__}") from None


def _read_record(cls: type[R], message: Any) -> R:
    readers, required = _readers(cls)
    values, has_others = {"unknown_fields": b""}, len(UnknownFieldSet(message)) > 0
    for descriptor, value in message.ListFields():
        if descriptor not in readers:
            has_others = True
            continue
        name, read = readers[descriptor]
        try:
            values[name] = read(value) if read else value
        except _REFUSALS as error:
            raise _placed(error, name) from None
    if has_others:
        values["unknown_fields"] = _unknown_fields(cls, message)
    for name in required:
        if name not in values:
            raise RecordError("this field is required", name)
    return cls(**values)


@per_class
def _readers(
    cls: type[WrittenAsMessage],
) -> tuple[dict[Any, tuple[str, _Reader | None]], tuple[str, ...]]:
    """Return each field's name and reader by its descriptor, and the names that are required."""
    pairs = paired_fields(cls)
    readers = {on: (field.name, _reader(field.shape, on)) for field, on in pairs}
    return readers, tuple(field.name for field, _ in pairs if field.required)


def _unknown_fields(cls: type[WrittenAsMessage], message: Any) -> bytes:
    framing.refuse_foreign(message)
    rest = type(message)()
    rest.CopyFrom(message)
    for _, descriptor in paired_fields(cls):
        rest.ClearField(descriptor.name)
    data: bytes = rest.SerializePartialToString(deterministic=True)
    return data


def _reader(shape: Shape, field: Any) -> _Reader | None:
    """Return what converts a field's value, or None if it needs nothing."""
    if _is_wrapper(shape, field):
        return partial(_unwrap, _field_reader(shape, field.message_type.fields[0]))
    if isinstance(shape, MapOf):
        key, item = map(_field_reader, shape, field.message_type.fields)
        return lambda entries: {key(entry): item(entry) for entry in entries}
    if isinstance(shape, ListOf):
        read = _item_reader(shape.item, field)
        return (lambda items: tuple(map(read, items))) if read else tuple
    return _item_reader(shape, field)


def _field_reader(shape: Shape, field: Any) -> _Reader:
    read, get = _reader(shape, field), attrgetter(field.name)
    return (lambda message: read(get(message))) if read else get


def _item_reader(shape: Any, field: Any) -> _Reader | None:
    if _is_record(shape):
        return partial(_read_record, shape)
    if is_message(shape):  # a copy, since messages are mutable
        return lambda message: shape.FromString(message.SerializePartialToString())
    if field.enum_type is not None:
        return _enum_members(shape, field.enum_type).__getitem__
    if field.type == FieldDescriptor.TYPE_FLOAT:
        return shortest
    return _text if shape is str else None


def _unwrap(read: _Reader, message: Any) -> Any:
    framing.refuse_foreign(message)
    return read(message)


def _text(value: str | bytes) -> str:
    if isinstance(value, bytes):
        raise RecordError("the text is not UTF-8")
    return value
