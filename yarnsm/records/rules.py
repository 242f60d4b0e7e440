"""Limits on fields' values, so that reports, the store and the event log can hold them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError

from yarnsm._text import encodable
from yarnsm.records import proto
from yarnsm.records.base import Record
from yarnsm.records.errors import RecordError
from yarnsm.records.ranges import FLOAT, INT32, INT64, TIME, UINT32, Range
from yarnsm.records.resources import unit_size


class FieldRule(NamedTuple):
    """The limits on all the numbers and text in one field. None means no limit."""

    integers: Range | None = None
    floats: Range | None = None
    text: Callable[[str], object] | None = None


def require_unicode(text: str) -> None:
    if not text.isascii() and encodable(text) != text:
        raise RecordError(f"{text!r:.60} has a lone surrogate, which UTF-8 can't hold")


def _require_host(host: str) -> None:
    if not host or host != host.strip() or "\n" in host:  # its id would not parse back
        raise RecordError(f"expected a host's name, on one line with no space around: {host!r:.60}")
    require_unicode(host)


FREE = FieldRule()
_USUAL = FieldRule(INT64, FLOAT, require_unicode)
_INT32 = _USUAL._replace(integers=INT32)
_ON_WIRE = {
    FieldDescriptor.TYPE_INT32: _INT32,
    FieldDescriptor.TYPE_UINT32: _USUAL._replace(integers=UINT32),
}
_TIMES = "creation", "submit", "start", "launch", "finish", "last_health_report"
_VERSION = FieldRule(Range(INT32.least, 2**30))  # with room to count on

_BY_NAME = {
    # What a process or an exception said is never refused. Reports spell out what they can't hold.
    **dict.fromkeys(("diagnostics", "health_report", "report", "note", "location"), FREE),
    **dict.fromkeys(proto.FOR_A_PROCESS, FREE),
    **dict.fromkeys(("deadline", *(f"{kind}_time" for kind in _TIMES)), FieldRule(TIME)),
    # Events and arguments have no message, but these end up in one.
    **dict.fromkeys(("exit_status", "priority", "port", "rpc_port", "http_port"), _INT32),
    "ContainerRequest.count": _INT32,
    "GracefulDecommission.timeout": _INT32,
    "decommission.timeout": _INT32,
    "AllocateRequest.progress": FREE,  # Hadoop takes even NaN, and brings it into range
    "Container.version": _VERSION,
    "NMContainerStatus.version": _VERSION,
    "ContainerId.id": FieldRule(Range(0, INT64.most)),  # a negative one prints as another id
    "NodeId.host": FieldRule(text=_require_host),
    "ResourceInformation.units": FieldRule(text=unit_size),
}


def rule_for(owner: Any, name: str) -> FieldRule:
    """Return the rule for a field of the class `owner`, or an argument of the method `owner`."""
    if not owner.__module__.startswith("yarnsm."):  # no report reads a field of a user's own
        return FREE
    if rule := _BY_NAME.get(f"{owner.__name__}.{name}") or _BY_NAME.get(name):
        return rule
    if isinstance(owner, type) and issubclass(owner, Record):
        return _ON_WIRE.get(proto.scalar_type(owner, name), _USUAL)
    return _USUAL


def require_writable(record: Record) -> None:
    """Check that a record with `unknown_fields` can be written, which only protobuf can tell."""
    try:
        record.to_bytes()
    except (RecordError, DecodeError) as error:
        raise RecordError(f"these can't be written back: {error}", "unknown_fields") from None
