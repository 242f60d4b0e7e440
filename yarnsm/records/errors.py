"""The error for a value that does not fit its record."""

from __future__ import annotations

from yarnsm.errors import YarnsmError


class RecordError(YarnsmError, ValueError):
    """A value that does not fit its record."""

    def __init__(self, problem: str, place: str = "") -> None:
        super().__init__(f"{place}: {problem}" if place else problem)
        self.problem = problem
        self.place = place

    def within(self, outer: str) -> RecordError:
        """Return the same error, with its place inside the field or record `outer`."""
        joint = "." if self.place and not self.place.startswith("[") else ""
        return RecordError(self.problem, f"{outer}{joint}{self.place}")
