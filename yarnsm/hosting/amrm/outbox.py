"""The changes that a master has yet to send to the ResourceManager."""

from __future__ import annotations

from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Outbox(Generic[K, V]):
    """Holds all that a restarted ResourceManager must be sent, and tracks what is unsent."""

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
