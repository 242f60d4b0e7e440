"""Show on a drawing what happened: one entity's path, or how often each move was made."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from attrs import evolve

from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Line, Move, Tone
from yarnsm.errors import YarnsmError
from yarnsm.machine.stock.structure import PARALLEL

_THINNEST, _THICKEST = 1.5, 6.0
_MOST_STRAYS = 12


def apply(
    drawing: Drawing, path: Iterable[Move] | None, counts: Mapping[Move, int] | None
) -> Drawing:
    """Highlight the path, or with no path every counted move, and turn the rest grey."""
    if path is None and counts is None:
        return drawing
    counted = _taken(counts or {})
    made = list(counted if path is None else map(_checked, path))
    taken: Counter[Move] = Counter()
    for move, count in counted.items():
        taken.update(dict.fromkeys(drawing.arcs_for(move) or [move], count))
    lit = dict.fromkeys(arc for move in made for arc in drawing.arcs_for(move) or [move])
    active = {state for move in made for end in move for state in (end, *end.split(PARALLEL))}
    visited = {outer for state in active for outer in drawing.lineage(state)}
    busiest = max(taken.values(), default=1)

    def arrow(plain: Arrow) -> Arrow:
        move = plain.source, plain.target
        tone = Tone.LIT if move in lit else Tone.GREY
        lines = [evolve(line, tone=tone) for line in plain.lines]
        if move not in taken:
            return evolve(plain, tone=tone, lines=tuple(lines), width=tone.ink.width)
        lines.append(Line(_times(taken[move]), tone))
        return evolve(plain, tone=tone, lines=tuple(lines), width=_width(taken[move], busiest))

    def box(plain: Box) -> Box:
        loop = plain.name, plain.name
        lines = [evolve(line, tone=Tone.GREY) for line in plain.lines]
        if loop in taken or loop in lit:
            text = f"stayed {_times(taken[loop])}" if loop in taken else "stayed"
            lines.append(Line(text, Tone.LIT if loop in lit else Tone.GREY))
        tone = Tone.LIT if plain.name in visited else Tone.GREY
        return evolve(plain, tone=tone, lines=tuple(lines))

    drawn = {(each.source, each.target) for each in drawing.arrows}
    drawn |= {(each.name, each.name) for each in drawing.boxes}
    undrawn = [move for move in {**lit, **taken} if move not in drawn]
    strays = [_stray(move, taken.get(move)) for move in undrawn if move not in drawing.known]
    if more := len(strays[_MOST_STRAYS:]):
        strays[_MOST_STRAYS:] = [Line(f"Other moves not in this chart: {more:,}", Tone.REMOVED)]
    if left_out := sum(move in drawing.known for move in undrawn):
        strays.append(Line(f"Arcs that were taken, but are not shown: {left_out:,}", Tone.LIT))
    return evolve(
        drawing,
        arrows=tuple(map(arrow, drawing.arrows)),
        boxes=tuple(map(box, drawing.boxes)),
        key=(Line("taken", Tone.LIT),),
        notes=(*strays, *drawing.notes),
    )


def _taken(counts: Mapping[Move, int]) -> dict[Move, int]:
    for move, count in counts.items():
        if count < 0:
            raise YarnsmError(f"the count for {move!r} is negative: {count}")
    return {_checked(move): count for move, count in counts.items() if count}


def _checked(move: Move) -> Move:
    match move:
        case (str(source), str(target)):
            return source, target
    raise YarnsmError(f"{move!r} is not a (source, target) pair of states")


def _width(count: int, busiest: int) -> float:
    # Logarithmic, so that three failures still show beside ten thousand successes.
    fraction = math.log1p(count) / math.log1p(busiest)
    return round(_THINNEST + (_THICKEST - _THINNEST) * fraction, 1)


def _stray(move: Move, count: int | None) -> Line:
    how_often = f" {_times(count)}" if count else ""
    return Line(f"Taken{how_often}, but not in this chart: {' to '.join(move)}", Tone.REMOVED)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
