"""Choose the table to draw a log's moves on, and cut a drawing down to those moves."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from attrs import evolve

from yarnsm import releases
from yarnsm.diagrams.drawing import Arrow, Drawing, Line, Move
from yarnsm.diagrams.subject import Drawable, Subject, select


def best_fit(drawable: Drawable, counts: Mapping[Move, int], likely: Sequence[str] = ()) -> Subject:
    """Return the current chart, unless a view or an older release has more of the moves.

    Among releases that fit equally well, one of the `likely` wins, else the newest.
    """
    return min(_candidates(drawable, likely), key=lambda subject: misfits(subject, counts))


def misfits(subject: Subject, counts: Mapping[Move, int]) -> int:
    known = {(arc.source, arc.target) for arc in subject.table.arcs}
    return sum(count for move, count in counts.items() if move not in known)


def _candidates(drawable: Drawable, likely: Sequence[str]) -> Iterator[Subject]:
    yield (today := select(drawable))
    for view in today.chart.views if today.chart else ():
        yield select(drawable, view)
    if isinstance(drawable, str):
        for release in (*likely, *reversed(releases.releases())):
            yield Subject(releases.table(drawable, release), today.chart, release)


def outline(drawing: Drawing, taken: Mapping[Move, Collection[str | None]]) -> Drawing:
    """Keep only the normal path and the moves `taken`, each with its events or None."""

    used = {arc for move in taken for arc in drawing.arcs_for(move)}

    def plain(arrow: Arrow) -> Arrow:
        events = dict.fromkeys(line.text for line in arrow.lines)
        named = taken.get((arrow.source, arrow.target), ())
        shown = [event for event in events if event in named and None not in named] or events
        return evolve(arrow, lines=tuple(Line(event, arrow.tone) for event in shown))

    arrows = [plain(a) for a in drawing.arrows if a.on_normal_path or (a.source, a.target) in used]
    ends = {drawing.initial, *(state for a in arrows for state in (a.source, a.target))}
    states = {state for end in ends if end is not None for state in drawing.lineage(end)}
    boxes = (evolve(box, lines=(), nest=()) for box in drawing.boxes if box.name in states)
    return evolve(drawing, arrows=tuple(arrows), boxes=tuple(boxes), key=(), notes=())
