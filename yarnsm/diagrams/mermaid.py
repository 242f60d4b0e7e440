"""Mermaid source. It is a flowchart, because Mermaid's state diagrams can't style an arrow."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from yarnsm._text import printable
from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Group, Ink, Line, Move, Tone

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
    starts = [] if drawing.initial is None else [("start", drawing.initial)]
    starts += ((f"start_{_id(box.name)}", box.name) for box in drawing.boxes if box.initial)
    statements = [
        *(line for id, _ in starts if id == "start" for line in _start(id)),
        *_members(drawing, Group.of(drawing.inside(None))),
        *(_arrow(drawing, arrow) for arrow in drawing.arrows),  # first, as styles go by number
        *(f"{id} --> {_id(state)}" for id, state in starts),
        *_notes(drawing),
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


def _start(id: str) -> Iterator[str]:
    yield f'{id}((" "))'
    yield f"style {id} fill:{Tone.PLAIN.ink.stroke},stroke:none"


def _members(drawing: Drawing, group: Group) -> Iterator[str]:
    for member in group.members:
        if isinstance(member, Box):
            yield from _box(drawing, member)
        else:
            id = f"in_{_id(member.name)}"
            yield from _subgraph(id, member.name, member.ink, _members(drawing, member))


def _subgraph(id: str, title: str, ink: Ink, statements: Iterable[str]) -> Iterator[str]:
    yield f'subgraph {id} ["{_escape(title)}"]'
    yield from (_INDENT + statement for statement in statements)
    yield "end"
    yield f"style {id} {_paint(ink)}"


def _box(drawing: Drawing, box: Box) -> Iterator[str]:
    id, ink = _id(box.name), box.tone.ink
    if box.initial:
        yield from _start(f"start_{id}")
    if not (children := drawing.inside(box.name)):
        text = "<br>".join(filter(None, [f"<b>{_escape(box.label)}</b>", _label(box.lines)]))
        yield id + (f'[["{text}"]]' if box.final else f'("{text}")')
        return
    inside = [statement for child in children for statement in _box(drawing, child)]
    # A subgraph's title has room for one line, and no arrow can join it to its own members.
    ends = {_end(drawing, *pair) for a in drawing.arrows for pair in _both_ways(a)}
    if box.lines or f"of_{id}" in ends:
        text = _label(box.lines) or _escape(box.label)
        inside += [f'of_{id}["{text}"]', f"style of_{id} {_paint(ink._replace(stroke='none'))}"]
    yield from _subgraph(id, box.label + (" (final)" if box.final else ""), ink, inside)


def _arrow(drawing: Drawing, arrow: Arrow) -> str:
    source, target = (_end(drawing, *pair) for pair in _both_ways(arrow))
    return f'{source} -->|"{_label(arrow.lines)}"| {target}'


def _both_ways(arrow: Arrow) -> tuple[Move, Move]:
    return (arrow.source, arrow.target), (arrow.target, arrow.source)


def _end(drawing: Drawing, state: str, other_end: str) -> str:
    return f"of_{_id(state)}" if state in drawing.lineage(other_end) else _id(state)


def _notes(drawing: Drawing) -> Iterator[str]:
    if drawing.notes:
        yield f'notes["{_label(drawing.wrapped_notes())}"]'
        last = drawing.inside(None)[-1]
        yield f"{_id(last.name)} ~~~ notes"  # an unseen link keeps them at the foot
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
