"""Lay out a drawing on a page.

A general graph layout spreads these charts over three pages' width. So the states stand in one
column, and the normal path runs straight down it. Every other arrow leaves its state to the right,
under its label, and joins a lane that all arrows to the same state share. A bigger chart grows
taller, hardly wider, and needs no Graphviz. A state's children form a narrower column inside it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from textwrap import wrap

from yarnsm.diagrams.drawing import Arrow, Box, Drawing, Group, Ink, Line, Tone
from yarnsm.diagrams.shapes import (
    NAME_SIZE,
    Page,
    Part,
    Point,
    Rectangle,
    Shape,
    Text,
    Track,
    text_width,
)

_MARGIN = 16
_PADDING = 8
_LEADING = 14
_ROW_GAP = 5
_HEADER = 26
"""The top of a box, with its name and the way in."""
_INDENT = 40
"""Of the states off the normal path, which passes them on the left."""
_INSET = 10
"""Between a state's border and those of its children."""
_LANE_GAP = 12
_MIN_WIDTH = 480
_LONGEST_IN_A_BOX = 40
_TITLE_SIZE = 17
_SIGNPOST_SIZE = 11
_SLACK = 0.9
"""For wrapping by a count of letters, since some lines have wider ones than others."""


def lay_out(drawing: Drawing) -> Page:
    column = _Column(drawing)
    lanes = _lanes(column.stops())
    first_lane = column.right + 2 * _LANE_GAP
    arrows = [
        column.arrow(a, first_lane + _LANE_GAP * lanes.get(a.target, 0)) for a in column.arrows
    ]
    right = first_lane + _LANE_GAP * max(lanes.values()) if lanes else column.right
    title_end = _MARGIN + text_width(drawing.title, _TITLE_SIZE, bold=True)
    width = max(right + _MARGIN, title_end + _MARGIN, _MIN_WIDTH)
    title = Text(Point(_MARGIN, _MARGIN + 14), drawing.title, _bold(Tone.PLAIN.ink), _TITLE_SIZE)
    caption = list(_caption(drawing, column.y + _LEADING, width))
    height = max((s.at.y for s in caption if isinstance(s, Text)), default=column.y) + _MARGIN
    parts = [*column.groups, *column.boxes, *arrows, Part([title, *caption])]
    return Page(drawing.title, width, height, parts)


class _Column:
    """The states from top to bottom, and the heights at which their arrows leave and arrive."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.order = {box.name: index for index, box in enumerate(drawing.boxes)}
        self.lineage = {box.name: drawing.lineage(box.name) for box in drawing.boxes}
        self.starts = {drawing.initial, *(box.name for box in drawing.boxes if box.initial)}
        uses = Counter(box.label for box in drawing.boxes)
        self.signposts = {
            box.name: f"to {box.label if uses[box.label] == 1 else box.name}"
            for box in drawing.boxes
        }
        # Arrows share lanes, so the most prominent must be painted last.
        self.arrows = sorted(drawing.arrows, key=lambda a: (-a.tone.rank, a.width))
        downward = [
            a
            for a in self.arrows
            if a.on_normal_path and self.order[a.source] < self.order[a.target]
        ]

        # From left to right: the boxes' left sides, the normal path, the boxes' right edge,
        # the end of the labels, and the right side of the outermost group.
        depth = max(len(box.nest) for box in drawing.boxes)
        self.left = _MARGIN + depth * _PADDING
        self.lefts = self._left_sides(downward)
        self.straight = {a.source: a for a in downward if self._is_clear(a)}
        self.exits: dict[str, list[Arrow]] = defaultdict(list)
        for arrow in sorted(self.arrows, key=lambda arrow: self.order[arrow.target]):
            if self.straight.get(arrow.source) is not arrow:
                self.exits[arrow.source].append(arrow)
        self.edge = max(map(self._edge_for, drawing.boxes))
        rows = [self._row_width(arrow) for arrows in self.exits.values() for arrow in arrows]
        labels = map(self._label_end, self.straight.values())
        self.rows_end = max([self.edge + max(rows, default=0), *labels])
        self.right = self.rows_end + depth * _PADDING

        self.y: float = _MARGIN + 30
        self.groups: list[Part] = []
        self.boxes: list[Part] = []
        self.frames: dict[str, Rectangle] = {}
        self.rows: dict[Arrow, float] = {}
        self._place_members(Group.of(drawing.inside(None)))

    def stops(self) -> dict[str, list[float]]:
        """Return, for each state with a lane, the heights that the lane must reach."""
        stops: dict[str, list[float]] = {}
        for arrow, y in self.rows.items():
            stops.setdefault(arrow.target, [self._way_in(arrow.target)]).append(y)
        return stops

    def arrow(self, arrow: Arrow, lane: float) -> Part:
        if arrow in self.rows:
            y, way_in = self.rows[arrow], self._way_in(arrow.target)
            start, end = self._right_side(arrow.source), self._right_side(arrow.target) + 1
            corners = [(start, y), (lane, y), (lane, way_in), (end, way_in)]
            first = Point(self.edge + _PADDING, y - 4 - _LEADING * (len(arrow.lines) - 1))
            # Naming the target spares the reader from following the lane.
            sign, ink = self.signposts[arrow.target], arrow.ink._replace(bold=False)
            signs = [Text(Point(self.rows_end, y - 4), sign, ink, _SIGNPOST_SIZE, "end")]
        else:
            source, target = self.frames[arrow.source], self.frames[arrow.target]
            x, y = self._spine(arrow.source), source.corner.y + source.height
            corners = [(x, y), (x, target.corner.y - 1)]
            first, signs = Point(x + _PADDING, y + _LEADING + 1), []
        track = Track(tuple(Point(*corner) for corner in corners), arrow.ink)
        meaning = {"source": arrow.source, "target": arrow.target, "tone": arrow.tone.name.lower()}
        return Part([track, *_texts(arrow.lines, first), *signs], meaning)

    def _way_in(self, state: str) -> float:
        return self.frames[state].corner.y + _HEADER / 2

    def _left_sides(self, path: Sequence[Arrow]) -> dict[str, float]:
        ends = {self.drawing.initial, *(end for a in path for end in (a.source, a.target))}
        on_path = self.starts | {s for end in ends if end is not None for s in self.lineage[end]}
        lefts: dict[str, float] = {}
        for box in self.drawing.boxes:
            left = self.left if box.parent is None else lefts[box.parent] + _INSET
            passed = any(b.name in on_path for b in self.drawing.inside(box.parent))
            lefts[box.name] = left + (_INDENT if passed and box.name not in on_path else 0)
        return lefts

    def _spine(self, state: str) -> float:
        return self.lefts[state] + _INDENT / 2

    def _right_side(self, state: str) -> float:
        return self.edge - self._inset(state)

    def _inset(self, state: str) -> int:
        return _INSET * (len(self.lineage[state]) - 1)

    def _is_clear(self, arrow: Arrow) -> bool:
        """Return whether the arrow can run straight down without meeting another box."""
        between = self.drawing.boxes[self.order[arrow.source] + 1 : self.order[arrow.target]]
        others = (box.name for box in between if arrow.source not in self.lineage[box.name])
        x = self._spine(arrow.source)
        return (
            arrow.source not in self.lineage[arrow.target]
            and arrow.target not in self.starts
            and self.lefts[arrow.target] < x
            and all(self.lefts[state] > x + _PADDING for state in others)
        )

    def _edge_for(self, box: Box) -> float:
        content = max(text_width(box.label, NAME_SIZE, bold=True), _widest(_inside(box)), _INDENT)
        right = self.lefts[box.name] + content + 2 * _PADDING
        if box.parent is not None and box.name in self.straight:
            right = max(right, self._label_end(self.straight[box.name]))
        return right + self._inset(box.name)

    def _label_end(self, straight: Arrow) -> float:
        return self._spine(straight.source) + _widest(straight.lines) + 2 * _PADDING

    def _row_width(self, arrow: Arrow) -> int:
        signpost = text_width(self.signposts[arrow.target], _SIGNPOST_SIZE)
        last = _widest(arrow.lines[-1:]) + 2 * _PADDING + signpost
        return _PADDING + max(_widest(arrow.lines), last)

    def _place_members(self, group: Group) -> None:
        for member in group.members:
            if isinstance(member, Box):
                self._place_box(member)
            else:
                self._place_group(member)

    def _place_group(self, group: Group) -> None:
        top, behind = self.y, len(self.groups)
        self.y += _HEADER
        self._place_members(group)
        inset = (len(group.nest) - 1) * _PADDING
        left, right = _MARGIN + inset, self.right - inset
        frame = Rectangle(Point(left, top), right - left, self.y - top, group.ink)
        name = Text(Point(self.left + _INDENT, top + 18), group.name, group.ink, NAME_SIZE)
        self.groups.insert(behind, Part([frame, name]))
        self.y += _PADDING

    def _place_box(self, box: Box) -> None:
        if box.name in self.starts:
            self._place_start(box.name)
        top, left, lines = self.y, self.lefts[box.name], _inside(box)
        entered = any(a.target == box.name for arrows in self.exits.values() for a in arrows)
        y = top + (_HEADER / 2 if entered else -_ROW_GAP / 2)
        for arrow in self.exits[box.name]:
            y = self.rows[arrow] = y + _LEADING * len(arrow.lines) + _ROW_GAP
        height = max(_HEADER + _LEADING * len(lines) + 4 * box.final, y - top + _PADDING)
        ink = box.tone.ink._replace(width=min(box.tone.ink.width, 2))
        behind = len(self.boxes)
        if children := self.drawing.inside(box.name):
            self.y = top + height + _ROW_GAP
            for child in children:
                self._place_box(child)
            height = self.y - top + 4 * box.final
            ink = ink._replace(fill=Tone.PLAIN.ink.fill)  # so that its children stand out
        width = self._right_side(box.name) - left
        frame = self.frames[box.name] = Rectangle(Point(left, top), width, height, ink)
        shapes: list[Shape] = [frame]
        if box.final:
            inner = Point(left + 3, top + 3)
            shapes.append(Rectangle(inner, frame.width - 6, height - 6, ink._replace(width=1), 5))
        shapes.append(Text(Point(left + _PADDING, top + 18), box.label, _bold(ink), NAME_SIZE))
        shapes += _texts(lines, Point(left + _PADDING, top + 19 + _LEADING))
        self.boxes.insert(behind, Part(shapes, {"state": box.name, "tone": box.tone.name.lower()}))
        onward = self.straight.get(box.name)
        self.y = top + height + _PADDING + (_LEADING * len(onward.lines) + 4 if onward else 0)

    def _place_start(self, state: str) -> None:
        x = self._spine(state)
        ink = Tone.PLAIN.ink._replace(fill=Tone.PLAIN.ink.stroke)
        dot = Rectangle(Point(x - 5, self.y), 10, 10, ink, radius=5)
        arrow = Track((Point(x, self.y + 10), Point(x, self.y + 27)), ink)
        self.boxes.append(Part([dot, arrow], {"start": state}))
        self.y += 28


def _lanes(stops: Mapping[str, Sequence[float]]) -> dict[str, int]:
    """Assign each state's lane. Short ones lie innermost, where they cross the fewest others."""
    spans = {state: (min(heights), max(heights)) for state, heights in stops.items()}
    lanes: dict[str, int] = {}
    for state, (top, bottom) in sorted(spans.items(), key=lambda item: item[1][1] - item[1][0]):
        taken = {
            n for other, n in lanes.items() if spans[other][0] < bottom and top < spans[other][1]
        }
        lanes[state] = min(set(range(len(taken) + 1)) - taken)
    return lanes


def _caption(drawing: Drawing, y: float, width: float) -> Iterator[Shape]:
    x = _MARGIN
    for line in drawing.key:
        length = 36 + _widest([line])
        if x + length > width - _MARGIN:
            x, y = _MARGIN, y + _LEADING + 3
        yield Track((Point(x, y - 4), Point(x + 30, y - 4)), line.tone.ink)
        yield Text(Point(x + 36, y), line.text, line.tone.ink)
        x += length + 2 * _PADDING
    for note in drawing.notes:
        letters = int((width - 2 * _MARGIN) * len(note.text) / _widest([note]) * _SLACK)
        for text in wrap(note.text, letters):
            y += _LEADING + 3
            yield Text(Point(_MARGIN, y), text, note.tone.ink)


def _inside(box: Box) -> list[Line]:
    return [
        part
        for line in box.lines
        for part in (line.stacked() if len(str(line)) > _LONGEST_IN_A_BOX else [line])
    ]


def _texts(lines: Sequence[Line], first: Point) -> Iterator[Text]:
    for row, line in enumerate(lines):
        yield Text(Point(first.x, first.y + row * _LEADING), str(line), line.tone.ink)


def _widest(lines: Sequence[Line]) -> int:
    return max((text_width(str(line), bold=line.tone.ink.bold) for line in lines), default=0)


def _bold(ink: Ink) -> Ink:
    return ink._replace(bold=True)
