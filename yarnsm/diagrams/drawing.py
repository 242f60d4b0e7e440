"""A drawing in no particular format: boxes, arrows and lines of text, each with a tone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum
from textwrap import wrap
from typing import NamedTuple

from attrs import field, frozen

from yarnsm._text import printable
from yarnsm.machine.stock.structure import PARALLEL

Move = tuple[str, str]
"""A source state and a target state."""


class Ink(NamedTuple):
    text: str
    stroke: str
    fill: str
    width: float = 1
    dashed: bool = False
    bold: bool = False


class Tone(Enum):
    """How much a part of a drawing is emphasised, from the most to the least."""

    LIT = Ink("#9a3d00", "#d95f02", "#fff1e0", width=3, bold=True)
    ADDED = Ink("#116329", "#1a7f37", "#dafbe1", width=2.5, bold=True)
    REMOVED = Ink("#b3202b", "#cf222e", "#ffebe9", width=2, dashed=True, bold=True)
    MAIN = Ink("#0b4f9e", "#0b4f9e", "#e3eefb", width=3, bold=True)
    PLAIN = Ink("#1f2328", "#32383f", "#ffffff", width=1.3)
    GREY = Ink("#59636e", "#a0a8b2", "#f6f8fa", width=1.1)
    NEVER = Ink("#59636e", "#a0a8b2", "#f6f8fa", width=1.1, dashed=True)

    @property
    def ink(self) -> Ink:
        return self.value

    @property
    def rank(self) -> int:
        return list(Tone).index(self)


@frozen
class Line:
    text: str = field(converter=printable)
    tone: Tone = Tone.PLAIN
    guard: str = field(default="", converter=printable)

    def __str__(self) -> str:
        return f"{self.text} [{self.guard}]" if self.guard else self.text

    def stacked(self) -> list[Line]:
        """Return the text with its guard on a line of its own, for narrow places."""
        texts = [self.text, f"[{self.guard}]"] if self.guard else [self.text]
        return [Line(text, self.tone) for text in texts]


@frozen
class Box:
    name: str
    lines: tuple[Line, ...]
    tone: Tone
    final: bool
    nest: tuple[str, ...]
    """The public states around it, outermost first."""
    label: str
    parent: str | None = None
    initial: bool = False
    """Whether it alone is entered with its parent."""


@frozen
class Arrow:
    source: str
    target: str
    lines: tuple[Line, ...]
    tone: Tone
    width: float
    on_normal_path: bool

    @property
    def ink(self) -> Ink:
        return self.tone.ink._replace(width=self.width)


@frozen
class Group:
    """A public state and what lies directly inside it."""

    nest: tuple[str, ...]
    members: tuple[Box | Group, ...]

    @classmethod
    def of(cls, boxes: Iterable[Box], nest: tuple[str, ...] = ()) -> Group:
        inside = [box for box in boxes if box.nest[: len(nest)] == nest]
        members = dict.fromkeys(b if b.nest == nest else b.nest[: len(nest) + 1] for b in inside)
        return cls(nest, tuple(m if isinstance(m, Box) else cls.of(inside, m) for m in members))

    @property
    def name(self) -> str:
        return self.nest[-1]

    @property
    def first(self) -> Box:
        member = self.members[0]
        return member if isinstance(member, Box) else member.first

    @property
    def ink(self) -> Ink:
        return Ink("#57458a", "#c9c1e0", "#f9f8fd" if len(self.nest) == 1 else "#f0edf9", bold=True)


@frozen
class Drawing:
    title: str = field(converter=printable)
    initial: str | None
    """None if it is left out."""
    boxes: tuple[Box, ...]
    """In reading order, each followed by those inside it."""
    arrows: tuple[Arrow, ...]
    key: tuple[Line, ...]
    """What the tones mean."""
    notes: tuple[Line, ...]
    known: Mapping[Move, Move]
    """Every move that the chart allows, drawn or not, and the ends of the arc that allows it."""

    def arcs_for(self, move: Move) -> list[Move]:
        """Return the ends of the arcs that a move took; several if parallel states moved."""
        if move in self.known:
            return [self.known[move]]
        before, after = (state.split(PARALLEL) for state in move)
        left = [state for state in before if state not in after] or before
        arcs: list[Move] = []
        for target in [state for state in after if state not in before] or after:
            found = [self.known[state, target] for state in left if (state, target) in self.known]
            arcs += sorted(found, key=lambda arc: arc[0] not in left)[:1]  # a child's own first
        return list(dict.fromkeys(arcs))

    def wrapped_notes(self) -> list[Line]:
        """Return the notes wrapped, for formats that would widen the picture to fit a line."""
        return [Line(text, note.tone) for note in self.notes for text in wrap(note.text, 80)]

    def inside(self, parent: str | None) -> list[Box]:
        return [box for box in self.boxes if box.parent == parent]

    def lineage(self, state: str) -> list[str]:
        """Return the state and its ancestors, innermost first."""
        parent = next((box.parent for box in self.boxes if box.name == state), None)
        return [state] if parent is None else [state, *self.lineage(parent)]
