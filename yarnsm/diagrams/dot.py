"""Graphviz source, which leaves the layout to Graphviz."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from textwrap import indent

from yarnsm._text import printable
from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Group, Line

_PREAMBLE = """\
graph [bgcolor=white fontname=Arial fontsize=12 labeljust=l nodesep=0.15 ranksep=0.35 pad=0.2]
node [shape=box style="rounded,filled" fontname=Arial fontsize=11 margin=0.1]
edge [fontname=Arial fontsize=11 arrowsize=0.7]"""
_START = "[shape=point width=0.13]"
_BREAK = '<br align="left"/>'


def write(drawing: Drawing) -> str:
    caption = _lines([*drawing.key, *drawing.wrapped_notes()])
    statements = [
        _PREAMBLE,
        *(["compound=true"] if any(box.parent for box in drawing.boxes) else []),
        *([] if drawing.initial is None else _start(drawing, "", drawing.initial)),
        *_members(drawing, Group.of(drawing.inside(None))),
        *(_arrow(drawing, arrow) for arrow in drawing.arrows),
        f"label=<<b>{_escape(drawing.title)}</b>{_BREAK}{caption}>",
    ]
    return f"digraph {_block(statements)}\n"


def quote(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _block(statements: Iterable[str]) -> str:
    return "{\n" + indent("\n".join(statements), "  ") + "\n}"


def _start(drawing: Drawing, id: str, state: str) -> Iterator[str]:
    attributes = ["weight=20", *_stop_at("lhead", drawing, state, id)]
    yield f"{quote(id)} {_START}"
    yield f"{quote(id)} -> {quote(state)} [{' '.join(attributes)}]"


def _members(drawing: Drawing, group: Group) -> Iterator[str]:
    for member in group.members:
        yield _box(drawing, member) if isinstance(member, Box) else _cluster(drawing, member)


def _cluster(drawing: Drawing, group: Group) -> str:
    style = (
        f'graph [label=<<b>{_escape(group.name)}</b>> style="rounded,filled" '
        f'fontcolor="{group.ink.text}" color="{group.ink.stroke}" fillcolor="{group.ink.fill}"]'
    )
    return f"subgraph {_cluster_id(group.name)} {_block([style, *_members(drawing, group)])}"


def _cluster_id(name: str) -> str:
    return quote("cluster_" + name)


def _box(drawing: Drawing, box: Box) -> str:
    ink = box.tone.ink
    name = f'<font point-size="13" color="{ink.text}"><b>{_escape(box.label)}</b></font>'
    label = f"label=<{name}<br/>{_lines(box.lines)}>"
    if not (children := drawing.inside(box.name)):
        paint = f'color="{ink.stroke}" fillcolor="{ink.fill}"'
        return f"{quote(box.name)} [{label} {paint}{' peripheries=2' if box.final else ''}]"
    # An edge needs a node at each end, so the state's name is one, at the top of its cluster.
    statements = [
        f'graph [label="" style=rounded color="{ink.stroke}" penwidth={3 if box.final else 1}]',
        f'{quote(box.name)} [{label} shape=plain style=""]',
    ]
    for child in children:
        statements.append(_box(drawing, child))
        first = f"start of {child.name}" if child.initial else child.name
        if child.initial:
            statements += _start(drawing, first, child.name)
        statements.append(f"{quote(box.name)} -> {quote(first)} [style=invis]")
    return f"subgraph {_cluster_id(box.name)} {_block(statements)}"


def _arrow(drawing: Drawing, arrow: Arrow) -> str:
    attributes = [f"label=<{_lines(arrow.lines)}>", f'color="{arrow.ink.stroke}"']
    attributes.append(f"penwidth={arrow.width:g}")
    if arrow.ink.dashed:
        attributes.append("style=dashed")
    if arrow.on_normal_path:
        attributes.append("weight=20")
    attributes += _stop_at("ltail", drawing, arrow.source, arrow.target)
    attributes += _stop_at("lhead", drawing, arrow.target, arrow.source)
    return f"{quote(arrow.source)} -> {quote(arrow.target)} [{' '.join(attributes)}]"


def _stop_at(attribute: str, drawing: Drawing, state: str, other_end: str) -> Iterator[str]:
    """End an edge at the border of a state's cluster, unless it comes from inside."""
    if drawing.inside(state) and state not in drawing.lineage(other_end):
        yield f"{attribute}={_cluster_id(state)} minlen=2"  # with room for a label outside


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
