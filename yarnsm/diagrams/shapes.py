"""Positioned shapes, which SVG and PNG paint. Units are pixels; y grows downwards."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple
from unicodedata import east_asian_width

from attrs import field, frozen

from yarnsm._text import printable
from yarnsm.diagrams.drawing import Ink

FONT = "Arial"
NAME_SIZE = 14
TEXT_SIZE = 12
_BEND = 10
_HEAD_LENGTH = 9


class Point(NamedTuple):
    x: float
    y: float

    def towards(self, other: Point, distance: float) -> Point:
        length = abs(other.x - self.x) + abs(other.y - self.y)  # every leg is level or upright
        fraction = distance / length
        return Point(self.x + (other.x - self.x) * fraction, self.y + (other.y - self.y) * fraction)


@frozen
class Rectangle:
    corner: Point
    width: float
    height: float
    ink: Ink
    radius: float = 8


@frozen
class Text:
    """One line of text, which starts or ends at a point on its baseline."""

    at: Point
    text: str = field(converter=printable)
    ink: Ink
    size: int = TEXT_SIZE
    anchor: Literal["start", "end"] = "start"


@frozen
class Track:
    """An arrow of horizontal and vertical segments, with rounded bends."""

    points: tuple[Point, ...]
    ink: Ink

    def curve(self) -> Iterator[Point]:
        """Return a start, then three points for each cubic Bézier segment, up to the head."""
        here = self.points[0]
        yield here
        for bend, after in zip(self.points[1:], self.points[2:], strict=False):
            entry, leave = bend.towards(here, _BEND), bend.towards(after, _BEND)
            yield from (here, entry, entry)
            yield from (entry.towards(bend, _BEND / 2), leave.towards(bend, _BEND / 2), leave)
            here = leave
        neck = self.points[-1].towards(self.points[-2], _HEAD_LENGTH)
        yield from (here, neck, neck)

    def head(self) -> tuple[Point, Point, Point]:
        *_, before, tip = self.points
        neck = tip.towards(before, _HEAD_LENGTH)
        spread = (3 + self.ink.width * 0.8) / _HEAD_LENGTH
        dx, dy = (neck.y - tip.y) * spread, (tip.x - neck.x) * spread
        return tip, Point(neck.x + dx, neck.y + dy), Point(neck.x - dx, neck.y - dy)


Shape = Rectangle | Text | Track


@frozen
class Part:
    """Shapes that belong together, and what they stand for."""

    shapes: Sequence[Shape]
    meaning: Mapping[str, str] = field(factory=dict)


@frozen
class Page:
    title: str
    width: float
    height: float
    parts: Sequence[Part]
    """From the back to the front."""


def text_width(text: str, size: int = TEXT_SIZE, *, bold: bool = False) -> int:
    """Estimate the text's width in Arial, a little generously, without needing the font."""
    return round(sum(map(_ems, printable(text))) * size * (1.06 if bold else 1))


def _ems(character: str) -> float:
    if character in "Iijlft.,:[]() ":
        return 0.31
    if character in "MWmw@" or east_asian_width(character) in "WF":
        return 1.0
    return 0.72 if character.isupper() else 0.57
