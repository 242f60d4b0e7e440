"""Pictures of charts. `render` is all that is public here.

A request becomes a `subject`, the table to draw. `compose` makes of it a `drawing`, which says what
the picture shows, and `overlay` marks on that what happened. `mermaid` and `dot` write the drawing
for another program to arrange; `svg` and `png` paint the `shapes` that `layout` has placed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypedDict, Unpack, overload

from yarnsm.diagrams import compose, dot, json, mermaid, overlay, png, svg
from yarnsm.diagrams.drawing import Drawing, Move
from yarnsm.diagrams.subject import Drawable, select
from yarnsm.errors import YarnsmError

__all__ = ["render"]

_WRITERS: Mapping[str, Callable[[Drawing], str | bytes]] = {
    "mermaid": mermaid.write,
    "dot": dot.write,
    "svg": svg.write,
    "png": png.write,
}
FORMATS = (*_WRITERS, "json")


class _Options(TypedDict, total=False):
    view: str
    hadoop: str | None
    diff: str | None
    path: Iterable[Move] | None
    counts: Mapping[Move, int] | None


@overload
def render(
    chart: Drawable,
    format: Literal["mermaid", "dot", "svg", "json"] = ...,
    **options: Unpack[_Options],
) -> str: ...
@overload
def render(chart: Drawable, format: Literal["png"], **options: Unpack[_Options]) -> bytes: ...
@overload
def render(chart: Drawable, format: str, **options: Unpack[_Options]) -> str | bytes: ...
def render(
    chart: Drawable,
    format: str = "mermaid",
    *,
    view: str = "internal",
    hadoop: str | None = None,
    diff: str | None = None,
    path: Iterable[Move] | None = None,
    counts: Mapping[Move, int] | None = None,
) -> str | bytes:
    """Draw a machine given by name, a `Chart` or a `Table`. PNG is bytes, and needs Graphviz.

    `view` is "internal", "public" or "sub-state". `hadoop` picks a release's table, and `diff`
    another release to compare with. `path` lights (source, target) pairs of states, and `counts`
    weights them.
    """
    if format not in FORMATS:
        raise YarnsmError(f"no format is named {format!r}; use {', '.join(FORMATS)}")
    subject = select(chart, view, hadoop, diff)
    if format != "json":
        return _WRITERS[format](overlay.apply(compose.draw(subject), path, counts))
    if path is not None or counts is not None:
        raise YarnsmError("JSON holds the table alone; a path or counts need a picture")
    return json.write(subject.table, subject.older.table if subject.older else None)


def notebook_bundle(chart: Drawable) -> dict[str, str]:
    """What a chart or table gives a notebook that asks for its picture."""
    return {"image/svg+xml": render(chart, "svg")}
