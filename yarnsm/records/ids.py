"""Ids, which parse, print and sort as Hadoop's do."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any, ClassVar, Self

from attrs import asdict, field, frozen

from yarnsm.records.base import Record
from yarnsm.records.errors import RecordError
from yarnsm.records.shapes import WrittenAsText

_SEQUENCE_BITS = 40
_SEQUENCE_MASK = (1 << _SEQUENCE_BITS) - 1
_ONE_DIGIT = (1 << 30) - 1
"""The largest integer that Python holds in one word, which is quicker to use as a hash."""
_NUMBER = "(-?[0-9]{1,19})"


class Id(Record, WrittenAsText):
    """A record that is written as one word."""

    # Ids are the keys of every table. Each holds its own `__hash__`, a built-in method of the
    # number that it hashes to, so a lookup runs no Python code.
    __slots__ = ("__hash__",)
    _key: ClassVar[Callable[..., tuple[Any, ...]]]
    _pattern: ClassVar[re.Pattern[str]]
    _example: ClassVar[str]

    def __attrs_post_init__(self) -> None:
        try:
            number = hash(self._key(self))
        except TypeError:  # a field of the wrong type, which a host's check will name
            return
        _set_hash(self, (number & _ONE_DIGIT).__index__)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse an id as Hadoop writes it, or raise RecordError."""
        match = cls._pattern.fullmatch(text.strip())
        try:
            if match:
                return cls._from_parts(*match.groups())
            problem = f"expected the form {cls._example}"
        except OverflowError as error:
            problem = str(error)
        raise RecordError(f"{text[:100]!r} is not a valid {cls.__name__}: {problem}")

    @classmethod
    def _from_parts(cls, *parts: str) -> Self:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self is other or self._key(self) == self._key(other)

    def __lt__(self, other: Self) -> bool:
        return self._key(self) < self._key(other) if type(other) is type(self) else NotImplemented

    def __le__(self, other: Self) -> bool:
        return self._key(self) <= self._key(other) if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        return str(self)

    def __getstate__(self) -> dict[str, Any]:
        return asdict(self, recurse=False)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)
        self.__attrs_post_init__()  # text hashes differently in each process


_set_hash = vars(Id)["__hash__"].__set__


@frozen(eq=False, repr=False, weakref_slot=False, getstate_setstate=False)
class ApplicationId(Id):
    """An application's id, such as application_1700000000000_0001."""

    _key = attrgetter("cluster_timestamp", "id")
    _pattern = re.compile(f"application_{_NUMBER}_{_NUMBER}")
    _example = "application_1700000000000_0001"

    cluster_timestamp: int
    id: int

    @classmethod
    def _from_parts(cls, *parts: str) -> Self:
        return cls(_fitting(parts[0], 63, "cluster timestamp"), _fitting(parts[1], 31, "number"))

    def __str__(self) -> str:
        return f"application_{self.cluster_timestamp}_{_padded(self.id, 4)}"


@frozen(eq=False, repr=False, weakref_slot=False, getstate_setstate=False)
class ApplicationAttemptId(Id):
    """An attempt's id, such as appattempt_1700000000000_0001_000001."""

    _key = attrgetter("application_id", "attempt_id")
    _pattern = re.compile(f"appattempt_{_NUMBER}_{_NUMBER}_{_NUMBER}")
    _example = "appattempt_1700000000000_0001_000001"

    application_id: ApplicationId
    attempt_id: int

    @classmethod
    def _from_parts(cls, *parts: str) -> Self:
        return cls(ApplicationId._from_parts(*parts[:2]), _fitting(parts[2], 31, "attempt number"))

    def __str__(self) -> str:
        app = self.application_id
        return (
            f"appattempt_{app.cluster_timestamp}_{_padded(app.id, 4)}_{_padded(self.attempt_id, 6)}"
        )


@frozen(eq=False, repr=False, weakref_slot=False, getstate_setstate=False)
class ContainerId(Id):
    """A container's id, such as container_1700000000000_0001_01_000001."""

    _key = attrgetter("attempt_id", "id")
    _pattern = re.compile(
        f"container_(?:e([0-9]{{1,19}})_)?{_NUMBER}_{_NUMBER}_{_NUMBER}_{_NUMBER}"
    )
    _example = "container_[e01_]1700000000000_0001_01_000001"

    attempt_id: ApplicationAttemptId = field(metadata={"wire": "app_attempt_id"})
    id: int
    """The ResourceManager's epoch, above a sequence number of 40 bits."""

    @classmethod
    def of(cls, attempt_id: ApplicationAttemptId, sequence: int, epoch: int = 0) -> Self:
        """Build the id of an attempt's container from its sequence number and epoch."""
        return cls(attempt_id, epoch << _SEQUENCE_BITS | sequence)

    @classmethod
    def _from_parts(cls, *parts: str) -> Self:
        return cls.of(
            ApplicationAttemptId._from_parts(*parts[1:4]),
            sequence=_fitting(parts[4], 63, "container number"),
            epoch=_fitting(parts[0] or "0", 63 - _SEQUENCE_BITS, "epoch"),
        )

    @property
    def application_id(self) -> ApplicationId:
        return self.attempt_id.application_id

    @property
    def epoch(self) -> int:
        return self.id >> _SEQUENCE_BITS

    @property
    def sequence(self) -> int:
        return self.id & _SEQUENCE_MASK

    def __str__(self) -> str:
        prefix = _container_prefix(self.attempt_id, self.id >> _SEQUENCE_BITS)
        return prefix + str(self.id & _SEQUENCE_MASK).zfill(6)


@frozen(eq=False, repr=False, weakref_slot=False, getstate_setstate=False)
class NodeId(Id):
    """A node's id, written as host:port."""

    _key = attrgetter("host", "port")
    _pattern = re.compile(f"(.+):{_NUMBER}")
    _example = "host:8041"

    host: str
    port: int

    @classmethod
    def _from_parts(cls, *parts: str) -> Self:
        return cls(parts[0], _fitting(parts[1], 31, "port"))

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


@frozen(eq=False, repr=False, weakref_slot=False, getstate_setstate=False)
class ReservationId(Id):
    """A reservation's id, such as reservation_1700000000000_0001."""

    _key = attrgetter("cluster_timestamp", "id")
    _pattern = re.compile(f"reservation_{_NUMBER}_{_NUMBER}")
    _example = "reservation_1700000000000_0001"

    cluster_timestamp: int
    id: int

    @classmethod
    def _from_parts(cls, *parts: str) -> Self:
        return cls(_fitting(parts[0], 63, "cluster timestamp"), _fitting(parts[1], 63, "number"))

    def __str__(self) -> str:
        return f"reservation_{self.cluster_timestamp}_{_padded(self.id, 4)}"


@lru_cache(maxsize=4096)  # every container of an attempt has it, in every line that is logged
def _container_prefix(attempt_id: ApplicationAttemptId, epoch: int) -> str:
    app, shown_epoch = attempt_id.application_id, f"e{epoch:02}_" if epoch > 0 else ""
    return (
        f"container_{shown_epoch}{app.cluster_timestamp}_{_padded(app.id, 4)}"
        f"_{_padded(attempt_id.attempt_id, 2)}_"
    )


def _padded(number: int, width: int) -> str:
    return str(number).zfill(width + (number < 0))  # Hadoop's width leaves out the sign


def _fitting(digits: str, bits: int, what: str) -> int:
    if not -(1 << bits) <= (number := int(digits)) < 1 << bits:
        raise OverflowError(f"its {what} is too large")
    return number
