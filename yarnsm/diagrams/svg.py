"""SVG that stands alone or inside an HTML page: it has no ids, style sheet, script or link."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape

from yarnsm._text import printable
from yarnsm.diagrams.drawing import Drawing, Ink
from yarnsm.diagrams.layout import lay_out
from yarnsm.diagrams.shapes import FONT, Part, Point, Rectangle, Shape, Text, Track


def write(drawing: Drawing) -> str:
    page = lay_out(drawing)
    size = f'width="{page.width:g}" height="{page.height:g}"'
    # To a browser `block-size` is `height`. CairoSVG would take `height: auto` for zero.
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {page.width:g} {page.height:g}" '
        f'{size} style="max-width: 100%; block-size: auto" role="img" '
        f'aria-label="{escape(page.title)}" font-family="{FONT}, Helvetica, sans-serif">',
        f'<rect {size} fill="#ffffff"/>',
        *(line for part in page.parts for line in _part(part)),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _part(part: Part) -> Iterator[str]:
    data = (f' data-{key}="{escape(printable(name))}"' for key, name in part.meaning.items())
    yield f"<g{''.join(data)}>"
    yield from map(_shape, part.shapes)
    yield "</g>"


def _shape(shape: Shape) -> str:
    match shape:
        case Rectangle((x, y), width, height, ink, radius):
            return (
                f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="{radius:g}" '
                f'fill="{ink.fill}" {_stroke(ink)}/>'
            )
        case Text((x, y), text, ink, size, anchor):
            weight = ' font-weight="bold"' if ink.bold else ""
            side = ' text-anchor="end"' if anchor == "end" else ""
            return (
                f'<text x="{x:g}" y="{y:g}" font-size="{size}" fill="{ink.text}"{weight}{side}>'
                f"{escape(text)}</text>"
            )
        case Track(_, ink):
            start, *rest = shape.curve()
            return (
                f'<path d="M{_points([start])}C{_points(rest)}" fill="none" {_stroke(ink)}/>'
                f'<polygon points="{_points(shape.head())}" fill="{ink.stroke}"/>'
            )


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


def _stroke(ink: Ink) -> str:
    dashes = ' stroke-dasharray="5 3"' if ink.dashed else ""
    return f'stroke="{ink.stroke}" stroke-width="{ink.width:g}"{dashes}'
