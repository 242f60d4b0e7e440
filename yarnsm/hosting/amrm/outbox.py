"""Changes on their way from a master."""

from __future__ import annotations

from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Outbox(Generic[K, V]):
    """What a restarted ResourceManager must be told, and the part that this one hasn't been."""

    def __init__(self) -> None:
        self.standing: dict[K, V] = {}
        self.unsent: dict[K, V] = {}
        self.in_flight: dict[K, V] = {}

    def put(self, key: K, value: V) -> None:
        self.standing[key] = self.unsent[key] = value

    def drop(self, key: K) -> None:
        self.standing.pop(key, None)
        self.unsent.pop(key, None)

    def send(self) -> dict[K, V]:
        self.in_flight, self.unsent = self.unsent, {}
        return self.in_flight
