"""Turn a table into a readable drawing.

A hundred arcs drawn one by one can't be. So parallel arcs share an arrow, self-loops go inside
their state's box, and a self-loop that every state has is said once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from textwrap import wrap

from yarnsm.diagrams import emphasis
from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Line, Move, Tone
from yarnsm.diagrams.excerpt import Excerpt
from yarnsm.diagrams.nesting import Nesting
from yarnsm.diagrams.order import reading_order
from yarnsm.diagrams.subject import Subject
from yarnsm.machine import Arc, ArcKind

_LINE_LENGTH = 39
_SIGNS = {Tone.ADDED: "+", Tone.REMOVED: "-"}
_MEANINGS = {
    Tone.MAIN: "normal path",
    Tone.GREY: "kill, failure, recovery",
    Tone.PLAIN: "other",
    Tone.ADDED: "added",
    Tone.REMOVED: "removed",
}
_OWN_MEANINGS = {**_MEANINGS, Tone.MAIN: "likely main path"}


def draw(subject: Subject, excerpt: Excerpt | None = None) -> Drawing:
    return _Composer(subject, excerpt or Excerpt(subject)).drawing()


class _Composer:
    """The arcs to draw, sorted into moves and self-loops, and compared with an `older` table's."""

    def __init__(self, subject: Subject, excerpt: Excerpt) -> None:
        self.subject = subject
        self.excerpt = excerpt
        self.table = subject.table
        self.older = subject.older.table if subject.older else subject.table
        self.nesting = Nesting(self.table)
        self.final = self.nesting.final_states()
        self.path = emphasis.normal_path(subject)
        self.on_path = {s for move in self.path for end in move for s in self.nesting.lineage(end)}
        removed = [Arc(*triple) for triple in sorted(self.older.triples - self.table.triples)]
        arcs = [arc for arc in (*self.table.arcs, *removed) if arc.kind is not ArcKind.HIDDEN]
        self.guarded = {(arc.source, arc.event) for arc in arcs if _is_choice(arc)}
        self.all_moves = list(dict.fromkeys((arc.source, arc.target) for arc in arcs))
        moves: dict[Move, list[Arc]] = {move: [] for move in self.path}
        self.loops: dict[str, list[Arc]] = {}
        for arc in filter(excerpt.shows, arcs):
            if arc.source != arc.target:
                moves.setdefault((arc.source, arc.target), []).append(arc)
            elif self.table.view == "internal":
                self.loops.setdefault(arc.source, []).append(arc)
        self.moves = {move: shown for move, shown in moves.items() if shown}
        self.seem_final = self.nesting.left_by(self.all_moves) - self.nesting.left_by(self.moves)
        used = {self.table.initial, excerpt.around}
        for source, target in self.all_moves:
            if source != target or self.table.view == "internal":
                used |= {source, target}
        self.states = [state for state in excerpt.states if subject.own or state in used]

    def drawing(self) -> Drawing:
        everywhere = self._loops_of_every_state() if self.excerpt.around is None else []
        arrows = [self._arrow(move) for move in self.moves]
        boxes = [self._box(state, everywhere) for state in self.states]
        tones = {line.tone for arrow in arrows for line in arrow.lines}
        tones |= {line.tone for box in boxes for line in box.lines if line.tone in _SIGNS}
        if not tones & {Tone.MAIN, Tone.GREY}:  # there is nothing to tell it from
            tones.discard(Tone.PLAIN)
        meanings = _OWN_MEANINGS if self.subject.own else _MEANINGS
        return Drawing(
            title=self.subject.title,
            initial=self.table.initial if self.table.initial in self.states else None,
            boxes=tuple(reading_order(boxes, self.all_moves, self.path, self.nesting)),
            arrows=tuple(arrows),
            key=tuple(Line(text, tone) for tone, text in meanings.items() if tone in tones),
            notes=tuple(map(Line, self._notes(everywhere))),
            known=self.nesting.inner_moves(self.all_moves),
        )

    def _notes(self, everywhere: Sequence[str]) -> Iterator[str]:
        yield from self.excerpt.notes()
        if self.nesting.detail(self.table.initial).parent is not None:
            yield f"It starts in {self.table.initial}."
        if self.loops:
            yield "Events inside a box leave the state as it is."
        if everywhere:
            yield f"Every state also takes {', '.join(everywhere)}, and stays."
        if unused := [state for state in self.excerpt.states if state not in self.states]:
            yield f"Declared, with no arcs: {', '.join(unused)}."
        if self.subject.older and self.older.triples == self.table.triples:
            yield "No arc differs."

    def _box(self, state: str, everywhere: Sequence[str]) -> Box:
        detail = self.nesting.detail(state)
        parent = detail.parent
        return Box(
            name=state,
            lines=tuple(self._box_lines(state, everywhere)),
            tone=self._state_tone(state),
            final=state in self.final,
            nest=self.subject.nest(state),
            label=detail.label,
            parent=parent,
            initial=parent is not None and self.nesting.detail(parent).initial == (state,),
        )

    def _box_lines(self, state: str, everywhere: Sequence[str]) -> Iterator[Line]:
        detail = self.nesting.detail(state)
        if len(detail.initial) > 1:
            regions = ", ".join(self.nesting.detail(region).label for region in detail.initial)
            yield from _wrapped(f"in parallel: {regions}", Tone.PLAIN)
        yield from _wrapped(detail.timeout, Tone.PLAIN)
        loops = [arc for arc in self.loops.get(state, ()) if arc.event not in everywhere]
        ignored = [a for a in loops if a.kind is ArcKind.IGNORED and self._is_plain(a)]
        yield from self._labels(arc for arc in loops if arc not in ignored)
        if ignored:
            yield from _wrapped("ignores " + ", ".join(arc.event for arc in ignored), Tone.GREY)
        yield from map(Line, self.subject.sub_states(state))
        if state in self.seem_final and state not in self.final:
            yield Line("(ways out not shown)", Tone.GREY)

    def _arrow(self, move: Move) -> Arrow:
        lines = tuple(self._labels(self.moves[move]))
        tone = lines[0].tone
        return Arrow(*move, lines, tone, tone.ink.width, on_normal_path=move in self.path)

    def _labels(self, arcs: Iterable[Arc]) -> list[Line]:
        lines = dict.fromkeys(map(self._label, arcs))
        return sorted(lines, key=lambda line: line.tone.rank)

    def _label(self, arc: Arc) -> Line:
        tone = self._arc_tone(arc)
        return Line(_SIGNS.get(tone, "") + arc.event, tone, self._guard(arc))

    def _guard(self, arc: Arc) -> str:
        if self._change(arc) is Tone.REMOVED:
            return ""
        if arc.kind is ArcKind.NEVER:
            return "never"
        return arc.guard or ("else" if (arc.source, arc.event) in self.guarded else "")

    def _is_plain(self, arc: Arc) -> bool:
        return not self._guard(arc) and self._change(arc) is None

    def _loops_of_every_state(self) -> list[str]:
        plain = {
            (a.source, a.event) for arcs in self.loops.values() for a in arcs if self._is_plain(a)
        }
        return [e for e in self.table.events if all((state, e) in plain for state in self.states)]

    def _change(self, arc: Arc) -> Tone | None:
        triple = arc.source, arc.event, arc.target
        if triple not in self.older.triples:
            return Tone.ADDED
        return None if triple in self.table.triples else Tone.REMOVED

    def _arc_tone(self, arc: Arc) -> Tone:
        if change := self._change(arc):
            return change
        if arc.kind is ArcKind.NEVER:
            return Tone.NEVER
        if arc.source == arc.target:
            return Tone.PLAIN
        if not self.subject.own and emphasis.is_failure_arc(arc, self.subject):
            return Tone.GREY
        return Tone.MAIN if (arc.source, arc.target) in self.path else Tone.PLAIN

    def _state_tone(self, state: str) -> Tone:
        if state not in self.older.states:
            return Tone.ADDED
        if state not in self.table.states:
            return Tone.REMOVED
        if state in self.on_path:
            return Tone.MAIN
        return Tone.GREY if not self.subject.own and emphasis.is_failure(state) else Tone.PLAIN


def _wrapped(text: str, tone: Tone) -> list[Line]:
    return [Line(part, tone) for part in wrap(text, _LINE_LENGTH, break_long_words=False)]


def _is_choice(arc: Arc) -> bool:
    """Return whether the arc's guard is tried on its event, unlike a public view's "then X"."""
    return arc.guard is not None and not arc.guard.startswith("then ")
