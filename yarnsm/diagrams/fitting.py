"""Which table to draw a log's moves on, and a drawing cut down to those moves."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from attrs import evolve

from yarnsm import releases
from yarnsm.diagrams.drawing import Arrow, Drawing, Line, Move
from yarnsm.diagrams.subject import Drawable, Subject, select


def best_fit(drawable: Drawable, counts: Mapping[Move, int]) -> Subject:
    """Today's chart, unless one of its views or an older release has more of the moves."""

    def missing(subject: Subject) -> int:
        known = {(arc.source, arc.target) for arc in subject.table.arcs}
        return sum(count for move, count in counts.items() if move not in known)

    return min(_candidates(drawable), key=missing)


def _candidates(drawable: Drawable) -> Iterator[Subject]:
    yield (today := select(drawable))
    for view in today.chart.views if today.chart else ():
        yield select(drawable, view)
    if isinstance(drawable, str):
        for release in reversed(releases.releases()):
            yield Subject(releases.table(drawable, release), today.chart, release)


def outline(drawing: Drawing, moves: Collection[Move]) -> Drawing:
    """Only these moves and the normal path, with no guards, self-loops or frames."""
    arrows = [a for a in drawing.arrows if a.on_normal_path or (a.source, a.target) in moves]
    states = {drawing.initial, *(state for a in arrows for state in (a.source, a.target))}
    return evolve(
        drawing,
        arrows=tuple(map(_without_guards, arrows)),
        boxes=tuple(evolve(box, lines=(), nest=()) for box in drawing.boxes if box.name in states),
        key=(),
        notes=(),
    )


def _without_guards(arrow: Arrow) -> Arrow:
    events = dict.fromkeys(line.text for line in arrow.lines)
    return evolve(arrow, lines=tuple(Line(event, arrow.tone) for event in events))
