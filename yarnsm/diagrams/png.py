"""PNG of the same page as the SVG. Graphviz paints it, with every shape pinned in its place."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterable, Iterator

from yarnsm.diagrams.dot import quote
from yarnsm.diagrams.drawing import Drawing, Ink
from yarnsm.diagrams.layout import lay_out
from yarnsm.diagrams.shapes import FONT, Page, Point, Rectangle, Shape, Text, Track
from yarnsm.errors import YarnsmError

_POINTS_PER_INCH = 72
_SCALE = 2


def write(drawing: Drawing) -> bytes:
    program = shutil.which("dot")
    if program is None:
        raise YarnsmError(
            "PNG needs Graphviz, and its `dot` is not on the PATH. Install it with "
            "`apt install graphviz`, `brew install graphviz` or `winget install graphviz`, "
            "or ask for SVG, which needs nothing."
        )
    source = "\n".join(_pinned(lay_out(drawing))).encode()
    command = [program, "-Knop2", "-Tpng"]  # nop2 takes all positions as they are given
    done = subprocess.run(command, input=source, capture_output=True, check=False)
    if done.returncode != 0 or not done.stdout:
        reason = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
        raise YarnsmError(f"Graphviz failed: {reason}")
    return done.stdout


def _pinned(page: Page) -> Iterator[str]:
    yield "graph {"
    yield f"graph [dpi={_POINTS_PER_INCH * _SCALE} pad=0 notranslate=true outputorder=nodesfirst]"
    yield 'node [shape=box fixedsize=true margin=0 label=""]'
    paper = _area(Point(0, 0), page.width, page.height)
    yield f"page [{paper} style=filled color=white]"
    for number, shape in enumerate(shape for part in page.parts for shape in part.shapes):
        yield _statement(number, shape, page)
    yield "}"


def _statement(number: int, shape: Shape, page: Page) -> str:
    match shape:
        case Rectangle(corner, width, height, ink):
            area = _area(corner, width, height)
            return f'{number} [{area} fillcolor="{ink.fill}" {_pen(ink, "rounded", "filled")}]'
        case Text((x, y), text, ink, size, anchor):
            # A label aligns to a side of its node, so the node runs on to the page's edge.
            left, right, justify = (x, page.width, "l") if anchor == "start" else (0, x, "r")
            area = _area(Point(left, y - size * 1.1), right - left, size * 1.5)
            label = quote(text.replace("&", "&amp;")).removesuffix('"') + f'\\{justify}"'
            font = f'fontname="{FONT}{" Bold" if ink.bold else ""}" fontsize={size}'
            return f'{number} [{area} shape=none label={label} {font} fontcolor="{ink.text}"]'
        case Track(points, ink):
            route = f"e,{_places(points[-1:])} {_places(shape.curve())}"
            return f'page -- page [pos="{route}" dir=forward arrowsize=0.8 {_pen(ink)}]'


def _area(corner: Point, width: float, height: float) -> str:
    centre = Point(corner.x + width / 2, corner.y + height / 2)
    inches = f"width={width / _POINTS_PER_INCH:.4f} height={height / _POINTS_PER_INCH:.4f}"
    return f'pos="{_places([centre])}" {inches}'


def _places(points: Iterable[Point]) -> str:
    return " ".join(f"{x:g},{-y:g}" for x, y in points)  # Graphviz's y grows upwards


def _pen(ink: Ink, *styles: str) -> str:
    style = ",".join([*styles, "dashed" if ink.dashed else "solid"])
    return f'color="{ink.stroke}" penwidth={ink.width:g} style="{style}"'
