"""Validation that a value matches its annotations, and fits its field.

Records don't check themselves, since the engine makes millions. Hosts check what comes in, so that
a slip is refused at its own call, and does not break a store or somebody else's report later.
"""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache, partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

import attrs

from yarnsm.records.base import Record
from yarnsm.records.errors import RecordError
from yarnsm.records.ids import Id
from yarnsm.records.ranges import TIME, Range
from yarnsm.records.rules import FREE, FieldRule, require_writable, rule_for
from yarnsm.records.shapes import ListOf, MapOf, Shape, is_message, shape_of

P = ParamSpec("P")
T = TypeVar("T")
_Check = Callable[[Any], None]


def check(value: object, cls: type, *, but: str | None = None) -> None:
    """Raise a RecordError that names the field at fault.

    Passed over are fields called `but`, and those annotated `Any` or in a way not understood here.
    """
    try:
        _check_of(cls, but, FREE)(value)
    except RecordError as error:
        raise error.within(cls.__name__) if error.place else error from None


def checked(method: Callable[P, T]) -> Callable[P, T]:
    """Check each argument of a method against its annotation."""
    names = list(inspect.signature(method).parameters)

    @cache
    def checks() -> list[tuple[str, _Check, bool]]:
        hints = typing.get_type_hints(method)
        shapes = ((name, *_shape_or_any(hints[name])) for name in names[1:])
        return [
            (name, _check_of(shape, None, rule_for(method, name)), optional)
            for name, shape, optional in shapes
        ]

    @wraps(method)
    def checking(*args: P.args, **kwargs: P.kwargs) -> T:
        given = {**dict(zip(names, args, strict=False)), **kwargs}
        for name, check_argument, optional in checks():
            if name in given and not (optional and given[name] is None):
                _within(name, check_argument, given[name])
        return method(*args, **kwargs)

    return checking


def _build_check(shape: Any, but: str | None, rule: FieldRule) -> _Check:
    if type(shape) is ListOf:
        return _list_check(_check_of(shape.item, but, rule))
    if type(shape) is MapOf:
        return _map_check(_check_of(shape.key, but, rule), _check_of(shape.value, but, rule))
    if attrs.has(shape):
        return _record_check(shape, but)
    try:
        isinstance(None, shape)
    except TypeError:  # Any, a Protocol or a TypedDict
        return lambda value: None
    if bounds := {int: rule.integers, float: rule.floats}.get(shape):
        return _number_check(shape, bounds)
    check_text = rule.text if shape is str else None

    def check_value(value: Any) -> None:
        if type(value) is not shape and not _is_a(value, shape):
            raise _mismatch(shape, value)
        if check_text:
            check_text(value)

    return check_value


_check_of: Callable[[Any, str | None, FieldRule], _Check] = cache(_build_check)


def _number_check(cls: type, bounds: Range) -> _Check:
    least, most = bounds
    wanted = f"a number from {least:,} to {most:,}"
    if cls is float:
        wanted = "a finite number that fits 32 bits"
    elif bounds is TIME:
        wanted = "milliseconds since 1970, in the years 1 to 9999"

    def check_number(number: Any) -> None:
        if type(number) is not cls and not _is_a(number, cls):
            raise _mismatch(cls, number)
        if not least <= number <= most:  # nor is NaN
            shown = "one so large" if abs(number) > 2**200 and type(number) is int else number
            raise RecordError(f"expected {wanted}, not {shown}")

    return check_number


def _list_check(check_item: _Check) -> _Check:
    def check_list(items: Any) -> None:
        if not isinstance(items, (tuple, list)):
            raise _mismatch(list, items)
        for index, item in enumerate(items):
            try:
                check_item(item)
            except RecordError as error:
                raise error.within(f"[{index}]") from None

    return check_list


def _map_check(check_key: _Check, check_value: _Check) -> _Check:
    def check_map(items: Any) -> None:
        if type(items) is not dict and not isinstance(items, Mapping):
            raise _mismatch(dict, items)
        for key, value in items.items():
            check_key(key)
            _within(f"[{key!r}]", check_value, value)

    return check_map


_RECORD_CHECK = """
def check_record(record):
    if type(record) is not cls:
        require_subclass(record, cls)
    {fields}
    if {is_record} and record.unknown_fields != b"":
        require_writable(record)
"""
_FIELD_CHECK = """
    if record.{name} is not {default}:
        value = record.{name}
        if not ({is_usual}):
            try:
                check_of_{name}(value)
            except RecordError as error:
                raise error.within("{name}") from None
"""


def _record_check(cls: type, but: str | None) -> _Check:
    """Compile a check, as attrs compiles `__init__`. A loop over the fields is far slower."""
    names: dict[str, Any] = {
        "cls": cls,
        "require_subclass": _require_subclass,
        "require_writable": require_writable,
        "RecordError": RecordError,
    }

    def check_for_the_first_time(name: str, shape: Shape, rule: FieldRule, value: object) -> None:
        names[f"check_of_{name}"] = _check_of(shape, but, rule)  # a class may refer to itself
        names[f"check_of_{name}"](value)

    fields = ""
    for field in attrs.fields(cls):
        owners = (each for each in cls.__mro__ if field.name in inspect.get_annotations(each))
        if (name := field.name) in (but, "unknown_fields") or not (owner := next(owners, None)):
            continue
        (shape, optional), rule = _declared_shape(owner, name), rule_for(owner, name)
        names[f"default_of_{name}"], names[f"shape_of_{name}"] = field.default, shape
        names[f"check_of_{name}"] = partial(check_for_the_first_time, name, shape, rule)
        is_usual = _usual_test(shape, rule, f"shape_of_{name}") + " or value is None" * optional
        default = "None" if field.default is None else f"default_of_{name}"
        fields += _FIELD_CHECK.format(name=name, default=default, is_usual=is_usual)
    is_record = issubclass(cls, Record) and cls.__module__.startswith("yarnsm.")
    source = _RECORD_CHECK.format(fields=fields, is_record=is_record)
    exec(compile(source, f"<check of {cls.__name__}>", "exec"), names)
    return cast("_Check", names["check_record"])


def _usual_test(shape: Shape, rule: FieldRule, shape_name: str) -> str:
    """Return an expression that passes a field's usual values, without a call."""
    if shape is int and rule.integers:
        return "type(value) is int and {} <= value <= {}".format(*rule.integers)
    if isinstance(shape, MapOf):
        return "type(value) is dict and not value"
    is_limited = (shape is float and rule.floats) or (shape is str and rule.text)
    if is_limited or isinstance(shape, ListOf) or attrs.has(shape):
        return "False"
    return f"type(value) is {shape_name}"


def _require_subclass(record: Any, cls: type[Any]) -> None:
    kind = type(record)
    if not isinstance(record, cls):
        raise _mismatch(cls, record)
    if issubclass(cls, Record) and len(attrs.fields(kind)) > len(attrs.fields(cls)):
        # They would be stored, and then the store would not load.
        raise RecordError(f"a {kind.__name__} has fields that a {cls.__name__} has not")


def _declared_shape(owner: type, name: str) -> tuple[Shape, bool]:
    # Alone, so that one name which was imported only for a type checker costs only its own field.
    annotations = {name: inspect.get_annotations(owner)[name]}
    alone = type("Alone", (), {"__annotations__": annotations, "__module__": owner.__module__})
    try:
        return _shape_or_any(typing.get_type_hints(alone)[name])
    except (NameError, AttributeError, SyntaxError, TypeError):
        return object, True


def _shape_or_any(hint: object) -> tuple[Shape, bool]:
    try:
        return shape_of(hint)
    except (TypeError, IndexError):
        return object, True


def _within(place: str, check_value: _Check, value: object) -> None:
    try:
        check_value(value)
    except RecordError as error:
        raise error.within(place) from None


def _is_a(value: object, cls: type) -> bool:
    if type(value) is bool:
        return cls in (bool, object)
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
