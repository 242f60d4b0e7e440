"""What a benchmark yields: figures, and plain text that says how they were taken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from attrs import frozen


@frozen
class Figure:
    """Judged by the median of its samples, if it has a bound."""

    label: str
    samples: Sequence[float]
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return median(self.samples) >= self.at_least
        if self.at_most is not None:
            return median(self.samples) <= self.at_most
        return None

    def __str__(self) -> str:
        low, middle, high = (_number(pick(self.samples)) for pick in (min, median, max))
        spread = f"({low} to {high}, n={len(self.samples)})" if len(self.samples) > 1 else ""
        line = f"{self.label:52}{middle:>10} {self.unit:13}{spread:31}"
        if self.met is None:
            return line.rstrip()
        bound = f"<= {self.at_most:,}" if self.at_least is None else f">= {self.at_least:,}"
        return f"{line} target {bound}: {'met' if self.met else 'MISSED'}"


Results = Iterator[Figure | str]


def ratios(these: Iterable[float], those: Iterable[float]) -> list[float]:
    """Turn by turn, so that a slow spell on the machine falls on both sides of a ratio."""
    return [this / that for this, that in zip(these, those, strict=True)]


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"
