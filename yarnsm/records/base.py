"""What every record is: frozen, comparable, and convertible to a dict or a protobuf message."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import attrs

from yarnsm.records import plain
from yarnsm.records.errors import RecordError
from yarnsm.records.quick_init import replace_init
from yarnsm.records.shapes import WrittenAsMessage

if TYPE_CHECKING:
    from google.protobuf.message import Message

__all__ = ["EMPTY", "Record", "RecordError", "on_wire", "record"]

T = TypeVar("T")

EMPTY: Mapping[Any, Any] = MappingProxyType({})
_COLLECTION = re.compile(r"(?:[\w.]+\.)?(Sequence|Mapping)\[")


def _as_tuple(items: Iterable[T] | None) -> tuple[T, ...] | None:
    if items is None or type(items) is tuple:
        return items
    if isinstance(items, str):
        raise RecordError(f"expected a list of values, not the single string {items!r}")
    return tuple(items)


def _as_dict(items: Mapping[Any, Any] | None) -> Mapping[Any, Any] | None:
    if items is EMPTY:  # the usual case, and a proxy is slow to copy
        return {}
    return None if items is None else dict(items)


def _copy_collections(cls: type, fields: list[attrs.Attribute[Any]]) -> list[attrs.Attribute[Any]]:
    """Make fields copy their lists and dicts, so that a record can't change with them."""
    changes: dict[str, dict[str, Any]] = {
        "Sequence": {"converter": _as_tuple},
        "Mapping": {"converter": _as_dict, "hash": False},
    }
    return [
        field.evolve(**changes[match[1]])
        if field.converter is None and (match := _COLLECTION.match(str(field.type)))
        else field
        for field in fields
    ]


if TYPE_CHECKING:
    from attrs import frozen as record
else:

    def record(cls):
        """Make a frozen attrs class, for records, events and effects alike."""
        decorate = attrs.frozen(field_transformer=_copy_collections, repr=False, weakref_slot=False)
        made = decorate(cls)
        if made.__repr__ is object.__repr__:
            made.__repr__ = _repr_of_what_is_set
        if made.__module__.startswith("yarnsm."):  # a user's may have any bases and decorators
            replace_init(made, keeps_tuples=_as_tuple)
        return made


def _repr_of_what_is_set(self: Any) -> str:
    shown = (
        f"{field.name}={getattr(self, field.name)!r}"
        for field in attrs.fields(type(self))
        if field.repr and getattr(self, field.name) != field.default
    )
    return f"{type(self).__name__}({', '.join(shown)})"


def on_wire(name: str, default: Any = None) -> Any:
    """Declare a field whose protobuf name differs by more than letter case and underscores."""
    return attrs.field(default=default, metadata={"wire": name})


@record
class Record(WrittenAsMessage):
    """A value with a protobuf message of the same name. None means unset, not the default."""

    message_name: ClassVar[str | None] = None
    """The message's name, where it is not the class's name and "Proto"."""

    unknown_fields: bytes = attrs.field(default=b"", kw_only=True, repr=False, eq=False)
    """Fields that the message had and the record has not, such as a newer Hadoop's."""

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that are set, as values that JSON can hold."""
        return plain.dump_fields(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Build a record from what `to_dict` returns, or raise RecordError."""
        return plain.load_fields(cls, data)

    def to_proto(self) -> Any:
        """Return the matching message of `yarnsm.wire`."""
        from yarnsm.records import proto

        return proto.to_message(self)

    @classmethod
    def from_proto(cls, message: Message) -> Self:
        """Build a record from its protobuf message, or raise RecordError."""
        from yarnsm.records import proto

        return proto.from_message(cls, message)

    def to_bytes(self) -> bytes:
        """Return the record as a serialised protobuf message."""
        from yarnsm.records import proto

        return proto.to_bytes(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Build a record from a serialised protobuf message, or raise RecordError."""
        from yarnsm.records import proto

        return proto.from_bytes(cls, data)
