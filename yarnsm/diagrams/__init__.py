"""Pictures of charts. `render` is all that is public here.

A request becomes a `subject`, the table to draw, and an `excerpt`, the part of it to show.
`compose` makes of them a `drawing`, which says what the picture shows, and `overlay` marks on that
what happened. `mermaid`, `dot` and `plantuml` write the drawing for another program to arrange;
`svg` and `png` paint the `shapes` that `layout` has placed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypedDict, Unpack, overload

from yarnsm.diagrams import compose, dot, json, mermaid, overlay, plantuml, png, svg
from yarnsm.diagrams.drawing import Drawing, Move
from yarnsm.diagrams.excerpt import Excerpt
from yarnsm.diagrams.subject import select
from yarnsm.errors import YarnsmError

__all__ = ["render"]

_WRITERS: Mapping[str, Callable[[Drawing], str | bytes]] = {
    "mermaid": mermaid.write,
    "dot": dot.write,
    "svg": svg.write,
    "png": png.write,
    "plantuml": plantuml.write,
}
FORMATS = (*_WRITERS, "json")


class _RenderKeywords(TypedDict, total=False):
    view: str
    hadoop: str | None
    diff: str | None
    path: Iterable[Move] | None
    counts: Mapping[Move, int] | None
    hide: Iterable[str]
    around: str | None


@overload
def render(
    chart: object,
    format: Literal["mermaid", "dot", "svg", "plantuml", "json"] = ...,
    **options: Unpack[_RenderKeywords],
) -> str: ...
@overload
def render(chart: object, format: Literal["png"], **options: Unpack[_RenderKeywords]) -> bytes: ...
@overload
def render(chart: object, format: str, **options: Unpack[_RenderKeywords]) -> str | bytes: ...
def render(
    chart: object,
    format: str = "mermaid",
    *,
    view: str = "internal",
    hadoop: str | None = None,
    diff: str | None = None,
    path: Iterable[Move] | None = None,
    counts: Mapping[Move, int] | None = None,
    hide: Iterable[str] = (),
    around: str | None = None,
) -> str | bytes:
    """Draw a lifecycle. The result is text, or for PNG bytes.

    `chart` is a YARN machine's name, a `Chart`, a `Table`, or a stock `transitions` machine: the
    Machine, a model, a class, a factory, or markup as a dict or the `Path` of a JSON or YAML file.

    `view` is "internal", "public" or "sub-state". `hadoop` picks a release's table, and `diff`
    another release to compare with. `path` lights (source, target) pairs of states, and `counts`
    weights them. `hide` leaves out events, and `around` all but one state's neighbourhood.
    """
    if format not in FORMATS:
        raise YarnsmError(f"no format is named {format!r}; use {', '.join(FORMATS)}")
    subject = select(chart, view, hadoop, diff)
    excerpt = Excerpt(subject, hide, around)
    if format != "json":
        return _WRITERS[format](overlay.apply(compose.draw(subject, excerpt), path, counts))
    if path is not None or counts is not None:
        raise YarnsmError("JSON holds the table alone; a path or counts need a picture")
    return json.write(subject, excerpt)


def notebook_bundle(chart: object) -> dict[str, str]:
    """Return the MIME bundle by which a notebook shows a chart or table."""
    return {"image/svg+xml": render(chart, "svg")}
