"""Turn a table into a drawing that can be read.

A hundred arcs drawn one by one can't be. So parallel arcs share an arrow, self-loops go inside
their state's box, and a self-loop that every state has is said once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from textwrap import wrap

from yarnsm.diagrams import emphasis
from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Line, Move, Tone
from yarnsm.diagrams.subject import Subject
from yarnsm.machine import Arc, ArcKind

_LINE_LENGTH = 39
_SIGNS = {Tone.ADDED: "+", Tone.REMOVED: "-"}
_MEANINGS = {
    Tone.MAIN: "normal path",
    Tone.GREY: "kill, failure, recovery",
    Tone.ADDED: "added",
    Tone.REMOVED: "removed",
}


def draw(subject: Subject) -> Drawing:
    return _Composer(subject).drawing()


class _Composer:
    """The arcs to draw, sorted into moves and self-loops, and compared with an `older` table's."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.table = subject.table
        self.older = subject.older.table if subject.older else subject.table
        self.path = emphasis.normal_path(subject)
        removed = [Arc(*triple) for triple in sorted(self.older.triples - self.table.triples)]
        arcs = [arc for arc in (*self.table.arcs, *removed) if arc.kind is not ArcKind.HIDDEN]
        self.guarded = {(arc.source, arc.event) for arc in arcs if _is_choice(arc)}
        self.moves: dict[Move, list[Arc]] = {move: [] for move in self.path}
        self.loops: dict[str, list[Arc]] = {}
        for arc in arcs:
            if arc.source != arc.target:
                self.moves.setdefault((arc.source, arc.target), []).append(arc)
            elif self.table.view == "internal":
                self.loops.setdefault(arc.source, []).append(arc)
        self.declared = list(dict.fromkeys([*self.table.states, *self.older.states]))
        used = {self.table.initial, *self.loops, *(state for move in self.moves for state in move)}
        self.states = [state for state in self.declared if state in used]

    def drawing(self) -> Drawing:
        everywhere = self._loops_of_every_state()
        arrows = [self._arrow(move) for move in self.moves]
        boxes = [self._box(state, everywhere) for state in self.states]
        tones = {line.tone for arrow in arrows for line in arrow.lines}
        tones |= {line.tone for box in boxes for line in box.lines if line.tone in _SIGNS}
        return Drawing(
            title=self.subject.title,
            initial=self.table.initial,
            boxes=tuple(emphasis.reading_order(boxes, arrows, self.table.initial)),
            arrows=tuple(arrows),
            key=tuple(Line(text, tone) for tone, text in _MEANINGS.items() if tone in tones),
            notes=tuple(map(Line, self._notes(everywhere))),
        )

    def _notes(self, everywhere: Sequence[str]) -> Iterator[str]:
        if self.loops:
            yield "Events inside a box leave the state as it is."
        if everywhere:
            yield f"Every state also takes {', '.join(everywhere)}, and stays."
        if unused := [state for state in self.declared if state not in self.states]:
            yield f"Declared, with no arcs: {', '.join(unused)}."
        if self.subject.older and self.older.triples == self.table.triples:
            yield "No arc differs."

    def _box(self, state: str, everywhere: Sequence[str]) -> Box:
        loops = [arc for arc in self.loops.get(state, ()) if arc.event not in everywhere]
        ignored = [a for a in loops if a.kind is ArcKind.IGNORED and self._is_plain(a)]
        lines = self._labels(arc for arc in loops if arc not in ignored)
        if ignored:
            text = "ignores " + ", ".join(arc.event for arc in ignored)
            lines += (Line(t, Tone.GREY) for t in wrap(text, _LINE_LENGTH, break_long_words=False))
        lines += map(Line, self.subject.sub_states(state))
        final = state in self.table.final_states
        return Box(state, tuple(lines), self._state_tone(state), final, self.subject.nest(state))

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
        if emphasis.is_mishap_arc(arc, self.subject):
            return Tone.GREY
        return Tone.MAIN if (arc.source, arc.target) in self.path else Tone.PLAIN

    def _state_tone(self, state: str) -> Tone:
        if state not in self.older.states:
            return Tone.ADDED
        if state not in self.table.states:
            return Tone.REMOVED
        if any(state in move for move in self.path):
            return Tone.MAIN
        return Tone.GREY if emphasis.is_mishap(state) else Tone.PLAIN


def _is_choice(arc: Arc) -> bool:
    """Whether the arc's guard is tried when its event arrives, unlike a public view's "then X"."""
    return arc.guard is not None and not arc.guard.startswith("then ")
