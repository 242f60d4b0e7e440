"""The part of a table that is drawn when events are hidden or one state is singled out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from yarnsm._text import printable
from yarnsm.diagrams.nesting import Nesting
from yarnsm.diagrams.subject import Subject
from yarnsm.errors import YarnsmError
from yarnsm.machine import Arc, ArcKind

_MOST_LISTED = 40


class Excerpt:
    def __init__(
        self, subject: Subject, hide: Iterable[str] = (), around: str | None = None
    ) -> None:
        tables = [subject.table, *([subject.older.table] if subject.older else [])]
        events = list(dict.fromkeys(event for table in tables for event in table.events))
        states = list(dict.fromkeys(state for table in tables for state in table.states))
        wanted = dict.fromkeys([hide] if isinstance(hide, str) else hide)
        self.hidden = [_known(event, events, "event", subject) for event in wanted]
        self.around = None if around is None else _known(around, states, "state", subject)
        self._nesting = nesting = Nesting(subject.table)
        self.states = states
        if self.around is not None:
            arcs = [a for t in tables for a in t.arcs if a.kind is not ArcKind.HIDDEN]
            ends = {end for arc in arcs if self.shows(arc) for end in (arc.source, arc.target)}
            near = {
                s for end in (*ends, *nesting.within(self.around)) for s in nesting.lineage(end)
            }
            self.states = [state for state in states if state in near]
        self.other_states = [state for state in states if state not in self.states]

    @property
    def is_whole(self) -> bool:
        return not self.hidden and self.around is None

    def shows(self, arc: Arc) -> bool:
        if arc.event in self.hidden:
            return False
        if self.around is None:
            return True
        nesting = self._nesting
        return (
            self.around in (*nesting.lineage(arc.source), *nesting.lineage(arc.target))
            or arc.source in nesting.lineage(self.around)
            or self.around in nesting.entered_with(arc.target)
        )

    def notes(self) -> Iterator[str]:
        if self.hidden:
            yield f"Hidden events: {', '.join(self.hidden)}."
        if self.around is not None:
            yield f"Only the arcs into and out of {self.around} are shown."
        if others := self.other_states:
            yield f"States left out: {_listed(others)}."


def _known(name: str, names: Sequence[str], kind: str, subject: Subject) -> str:
    if name in names:
        return str(name)
    wanted = str(name).casefold()
    folded = {known.casefold(): known for known in names}
    # A nested state is often asked for by its label, which ends its name.
    close = [known for key, known in folded.items() if wanted and key.endswith(wanted)]
    close = close or [folded[key] for key in get_close_matches(wanted, folded)]
    guess = f" Did you mean {' or '.join(map(repr, sorted(close, key=len)[:3]))}?" if close else ""
    choices = f"Its {kind}s are {_listed(names)}." if names else "It has none."
    raise YarnsmError(printable(f"{subject.title} has no {kind} {name!r}.{guess} {choices}"))


def _listed(names: Sequence[str]) -> str:
    more = len(names[_MOST_LISTED:])
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more else "")
