"""A PlantUML state diagram, which leaves the layout to PlantUML."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from yarnsm._text import printable
from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Group, Ink, Line, Tone

_INDENT = "  "
_PREAMBLE = (
    "hide empty description",
    "skinparam shadowing false",
    "skinparam defaultFontName Arial",
    "skinparam nodesep 20",
    "skinparam ranksep 30",
    f"skinparam ArrowColor {Tone.PLAIN.ink.stroke}",
    f"skinparam StateBorderColor {Tone.PLAIN.ink.stroke}",
    "skinparam LegendBackgroundColor #ffffff",
    "skinparam LegendBorderColor #ffffff",
)
_NOT_PLAIN_TEXT = re.compile(
    r"""
    [^A-Za-z0-9 ,:()+_.\[\]-]  # markup, a directive, or dependent on Java's default charset
    | ([_.\[\]-])(?=\1)        # markup when doubled
    | ^[ ] | [ ]$              # would be trimmed
    """,
    re.VERBOSE,
)


def write(drawing: Drawing) -> str:
    return "\n".join(_PlantUml(drawing).lines()) + "\n"


class _PlantUml:
    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing
        # Numbers, since a name may be a keyword or hold anything.
        self.ids = {box.name: f"s{number}" for number, box in enumerate(drawing.boxes)}

    def lines(self) -> Iterator[str]:
        drawing = self.drawing
        yield "@startuml"
        yield from _PREAMBLE
        yield f"title {_line(Line(drawing.title))}"
        yield from self._members(Group.of(drawing.inside(None)))
        if drawing.initial is not None:
            yield f"[*] --> {self.ids[drawing.initial]}"
        yield from map(self._arrow, drawing.arrows)
        if caption := [*drawing.key, *drawing.wrapped_notes()]:
            yield from ("legend left", *map(_line, caption), "endlegend")
        yield "@enduml"

    def _members(self, group: Group) -> Iterator[str]:
        for member in group.members:
            if isinstance(member, Box):
                yield from self._box(member)
            else:
                id = f"g{len(member.nest)}{self.ids[member.first.name]}"
                yield from _state(id, member.name, member.ink, self._members(member))

    def _box(self, box: Box) -> Iterator[str]:
        id, children = self.ids[box.name], self.drawing.inside(box.name)
        inside = [line for child in children for line in self._box(child)]
        inside += (f"[*] --> {self.ids[child.name]}" for child in children if child.initial)
        yield from _state(id, box.label, box.tone.ink, inside)
        yield from (f"{id} : {_line(line)}" for line in box.lines)
        if box.final:
            yield f"{id} --> [*]"

    def _arrow(self, arrow: Arrow) -> str:
        ink = arrow.ink
        style = f"{ink.stroke},{'dashed,' if ink.dashed else ''}thickness={round(ink.width)}"
        label = "\\n".join(_line(part) for line in arrow.lines for part in line.stacked())
        return f"{self.ids[arrow.source]} -[{style}]-> {self.ids[arrow.target]} : {label}"


def _state(id: str, label: str, ink: Ink, inside: Iterable[str]) -> Iterator[str]:
    name = _line(Line(label), ink._replace(bold=True))
    head = f'state "{name}" as {id} {ink.fill} ##{ink.stroke.removeprefix("#")}'
    body = [_INDENT + line for line in inside]
    yield from [head + " {", *body, "}"] if body else [head]


def _line(line: Line, ink: Ink | None = None) -> str:
    ink = ink or line.tone.ink
    text = _escape(str(line))
    return f"<color:{ink.text}>{f'<b>{text}</b>' if ink.bold else text}</color>"


def _escape(text: str) -> str:
    return _NOT_PLAIN_TEXT.sub(lambda match: f"<U+{ord(match[0]):04X}>", printable(text))
