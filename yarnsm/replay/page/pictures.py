"""The page's diagrams: each is drawn once, and the script copies it and lights a path on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from attrs import evolve

from yarnsm.diagrams import compose, overlay, svg
from yarnsm.diagrams.drawing import Move
from yarnsm.diagrams.fitting import best_fit, outline
from yarnsm.releases import MACHINES
from yarnsm.replay.ledger import Ledger


def counted_moves(ledger: Ledger, machine: str) -> Counter[Move]:
    counts: Counter[Move] = Counter()
    for (name, source, _, target), count in ledger.arcs.items():
        if name == machine:
            counts[source, target] += count
    return counts


def pictures(ledger: Ledger) -> Iterator[str]:
    """For each machine that moved, a `template` element of each kind."""
    for machine in MACHINES:
        if not (counts := counted_moves(ledger, machine)):
            continue
        whole = compose.draw(best_fit(ledger.options.charts.get(machine, machine), counts))
        taken = outline(whole, counts)
        drawings = {
            "path": overlay.apply(taken, (), None),
            "taken": overlay.apply(taken, None, counts),
            "whole": overlay.apply(whole, None, counts),
        }
        for kind, drawing in drawings.items():
            picture = svg.write(evolve(drawing, key=()))
            yield f'<template id="{kind}-{machine}">{picture}</template>'
