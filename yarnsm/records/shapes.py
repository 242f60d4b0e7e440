"""A record's fields, read from its annotations. Both serialisers are driven by this alone."""

from __future__ import annotations

import types
import typing
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

import attrs

T = TypeVar("T")


class WrittenAsMessage:
    """The base by which the serialisers know a `Record`, whose module imports them."""

    __slots__ = ()
    if TYPE_CHECKING:
        message_name: ClassVar[str | None]

        @property
        def unknown_fields(self) -> bytes: ...


class WrittenAsText:
    """The base by which the serialisers know an id, which `str` writes and `parse` reads."""

    __slots__ = ()
    if TYPE_CHECKING:

        @classmethod
        def parse(cls, text: str) -> Self: ...


class ListOf(NamedTuple):
    item: Shape
    made_as: type = tuple


class MapOf(NamedTuple):
    key: Shape
    value: Shape


Shape = type[Any] | ListOf | MapOf


class Field(NamedTuple):
    name: str
    shape: Shape
    optional: bool
    default: object
    metadata: Mapping[str, str]

    @property
    def required(self) -> bool:
        return self.default is attrs.NOTHING


def per_class(compute: Callable[[Any], T]) -> Callable[[type], T]:
    """Cache by class. Type checkers refuse `functools.cache`, taking no class to be hashable."""
    return cache(compute)


@per_class
def fields_of(cls: type) -> tuple[Field, ...]:
    hints = typing.get_type_hints(cls)
    return tuple(
        Field(field.name, *shape_of(hints[field.name]), field.default, field.metadata)
        for field in attrs.fields(cls)
    )


def is_message(shape: Shape) -> bool:
    """Return whether values are protobuf messages, which pass through records untouched."""
    return hasattr(shape, "DESCRIPTOR")


def shape_of(hint: Any) -> tuple[Shape, bool]:
    """Return the shape of a type hint, and whether it allows None."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union) and arguments[1:] == (types.NoneType,):
        return shape_of(arguments[0])[0], True
    if origin in (Sequence, list) or (origin is tuple and arguments[1:] == (...,)):
        return ListOf(shape_of(arguments[0])[0], list if origin is list else tuple), False
    if origin in (Mapping, dict):
        return MapOf(shape_of(arguments[0])[0], shape_of(arguments[1])[0]), False
    if origin is None and isinstance(hint, type):
        return hint, False
    raise TypeError(f"a field of type {hint} can't be serialised")
