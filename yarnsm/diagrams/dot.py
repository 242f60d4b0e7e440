"""Graphviz source, which leaves the layout to Graphviz."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from textwrap import indent

from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Group, Line, printable

_PREAMBLE = """\
graph [bgcolor=white fontname=Arial fontsize=12 labeljust=l nodesep=0.15 ranksep=0.35 pad=0.2]
node [shape=box style="rounded,filled" fontname=Arial fontsize=11 margin=0.1]
edge [fontname=Arial fontsize=11 arrowsize=0.7]
"" [shape=point width=0.13]"""
_BREAK = '<br align="left"/>'


def write(drawing: Drawing) -> str:
    caption = _lines([*drawing.key, *drawing.notes])
    statements = [
        _PREAMBLE,
        *_members(Group.of(drawing.boxes)),
        f'"" -> {quote(drawing.initial)} [weight=20]',
        *map(_arrow, drawing.arrows),
        f"label=<<b>{_escape(drawing.title)}</b>{_BREAK}{caption}>",
    ]
    return f"digraph {_block(statements)}\n"


def quote(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _block(statements: Iterable[str]) -> str:
    return "{\n" + indent("\n".join(statements), "  ") + "\n}"


def _members(group: Group) -> Iterator[str]:
    for member in group.members:
        yield _box(member) if isinstance(member, Box) else _cluster(member)


def _cluster(group: Group) -> str:
    style = (
        f'graph [label=<<b>{_escape(group.name)}</b>> style="rounded,filled" '
        f'fontcolor="{group.ink.text}" color="{group.ink.stroke}" fillcolor="{group.ink.fill}"]'
    )
    return f"subgraph {quote('cluster_' + group.name)} {_block([style, *_members(group)])}"


def _box(box: Box) -> str:
    ink = box.tone.ink
    name = f'<font point-size="13" color="{ink.text}"><b>{_escape(box.name)}</b></font>'
    return (
        f"{quote(box.name)} [label=<{name}<br/>{_lines(box.lines)}> "
        f'color="{ink.stroke}" fillcolor="{ink.fill}"{" peripheries=2" if box.final else ""}]'
    )


def _arrow(arrow: Arrow) -> str:
    attributes = [f"label=<{_lines(arrow.lines)}>", f'color="{arrow.ink.stroke}"']
    attributes.append(f"penwidth={arrow.width:g}")
    if arrow.ink.dashed:
        attributes.append("style=dashed")
    if arrow.on_normal_path:
        attributes.append("weight=20")
    return f"{quote(arrow.source)} -> {quote(arrow.target)} [{' '.join(attributes)}]"


def _lines(lines: Iterable[Line]) -> str:
    return "".join(_line(part) + _BREAK for line in lines for part in line.stacked())


def _line(line: Line) -> str:
    text, ink = " " + _escape(line.text), line.tone.ink
    if ink.bold:
        text = f"<b>{text}</b>"
    return f'<font color="{ink.text}">{text}</font>'


def _escape(text: str) -> str:
    # Graphviz expands \N and its like in HTML labels too.
    return html.escape(printable(text), quote=False).replace("\\", "\\\\")
