"""Mermaid source. It is a flowchart, because Mermaid's state diagrams can't style an arrow."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Group, Ink, Line, Tone, printable

_INDENT = "    "
_USABLE_AS_ID = re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)*")  # Mermaid's keywords are lower case
_NOT_PLAIN_TEXT = re.compile(
    r"""
    [^\w ,\[\]]                   # punctuation, which may be syntax, HTML or Markdown
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore at either end of a word is emphasis
    | d(?=irection)               # a keyword even inside quotes
    """,
    re.VERBOSE,
)


def write(drawing: Drawing) -> str:
    statements = [
        'start((" "))',
        *_members(Group.of(drawing.boxes)),
        *map(_arrow, drawing.arrows),
        f"start --> {_id(drawing.initial)}",
        *_notes(drawing),
        f"style start fill:{Tone.PLAIN.ink.stroke},stroke:none",
        *_box_styles(drawing.boxes),
        *_arrow_styles(drawing.arrows),
    ]
    lines = [
        "---",
        f"title: {json.dumps(drawing.title, ensure_ascii=False)}",
        "config:",
        "  flowchart: {nodeSpacing: 12, rankSpacing: 30, padding: 8, wrappingWidth: 500}",
        "  themeVariables: {fontSize: 24px, edgeLabelBackground: '#ffffff'}",
        "---",
        "flowchart TB",
        *(_INDENT + statement for statement in statements),
    ]
    return "\n".join(lines) + "\n"


def _id(name: str) -> str:
    return name if _USABLE_AS_ID.fullmatch(name) else "s" + printable(name).encode().hex()


def _members(group: Group) -> Iterator[str]:
    for member in group.members:
        yield from [_box(member)] if isinstance(member, Box) else _subgraph(member)


def _subgraph(group: Group) -> Iterator[str]:
    name = f"in_{_id(group.name)}"
    yield f'subgraph {name} ["{_escape(group.name)}"]'
    yield from (_INDENT + statement for statement in _members(group))
    yield "end"
    yield f"style {name} {_paint(group.ink)}"


def _box(box: Box) -> str:
    text = "<br>".join(filter(None, [f"<b>{_escape(box.name)}</b>", _label(box.lines)]))
    return _id(box.name) + (f'[["{text}"]]' if box.final else f'("{text}")')


def _arrow(arrow: Arrow) -> str:
    return f'{_id(arrow.source)} -->|"{_label(arrow.lines)}"| {_id(arrow.target)}'


def _notes(drawing: Drawing) -> Iterator[str]:
    if drawing.notes:
        yield f'notes["{_label(drawing.notes)}"]'
        yield f"{_id(drawing.boxes[-1].name)} ~~~ notes"  # an unseen link keeps them at the foot
        yield f"style notes {_paint(Tone.PLAIN.ink._replace(stroke='none'))}"


def _box_styles(boxes: Iterable[Box]) -> Iterator[str]:
    members: dict[Tone, list[str]] = defaultdict(list)
    for box in boxes:
        members[box.tone].append(_id(box.name))
    for tone, ids in members.items():
        yield f"classDef {tone.name.lower()} {_paint(tone.ink)}"
        yield f"class {','.join(ids)} {tone.name.lower()}"


def _arrow_styles(arrows: Iterable[Arrow]) -> Iterator[str]:
    members: dict[Ink, list[str]] = defaultdict(list)
    for number, arrow in enumerate(arrows):
        members[arrow.ink].append(str(number))
    for ink, numbers in members.items():
        dashes = ",stroke-dasharray:8 5" if ink.dashed else ""
        pen = f"stroke:{ink.stroke},color:{ink.text},stroke-width:{ink.width * 2:g}px{dashes}"
        yield f"linkStyle {','.join(numbers)} {pen}"


def _paint(ink: Ink) -> str:
    return f"fill:{ink.fill},stroke:{ink.stroke},color:{ink.text}"


def _label(lines: Iterable[Line]) -> str:
    return "<br>".join(_line(part) for line in lines for part in line.stacked())


def _line(line: Line) -> str:
    text = _escape(line.text)
    return f"<b>{text}</b>" if line.tone.ink.bold else text


def _escape(text: str) -> str:
    return _NOT_PLAIN_TEXT.sub(lambda match: f"#{ord(match[0])};", printable(text))
