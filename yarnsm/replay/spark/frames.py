"""Results as rows, and their columns in Spark's words. The columns are those of the JSON."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from attrs import astuple, has

from yarnsm.replay._history.summary import Summary
from yarnsm.replay._output.export import COLUMNS, row_of
from yarnsm.replay._records import Transition

# A log's clock has no zone, and Spark must not give it the session's.
_TYPES = {str: "string", int: "bigint", float: "double", bool: "boolean", datetime: "timestamp_ntz"}
_TRANSITION_TYPES = {"time": datetime, "line": int}

TRANSITIONS = ", ".join(f"`{name}` {_TYPES[_TRANSITION_TYPES.get(name, str)]}" for name in COLUMNS)


def spark_type(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return spark_type(next(one for one in arguments if one is not NoneType))
    if origin is Literal:
        return _TYPES[type(arguments[0])]
    if origin is tuple:
        return f"array<{spark_type(arguments[0])}>"
    if has(hint):
        fields = (f"`{name}`: {spark_type(kind)}" for name, kind in get_type_hints(hint).items())
        return f"struct<{', '.join(fields)}>"
    return _TYPES[hint]


def transition_row(step: Transition) -> tuple[object, ...]:
    time, *rest = row_of(step)
    return datetime.fromisoformat(str(time)) if time else None, *rest


def finding_rows(summary: Summary) -> Iterator[tuple[object, ...]]:
    return map(astuple, summary.findings.listed)


def application_rows(summary: Summary) -> Iterator[tuple[object, ...]]:
    return map(astuple, summary.listed())
