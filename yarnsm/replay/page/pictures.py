"""The page's diagrams: each is drawn once, and the script copies it and lights a path on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from attrs import evolve

from yarnsm.diagrams import compose, overlay, svg
from yarnsm.diagrams.fitting import best_fit, outline
from yarnsm.releases import MACHINES
from yarnsm.replay.ledger import Ledger
from yarnsm.replay.moves import counted_moves, releases_used


def templates(ledger: Ledger) -> Iterator[str]:
    """For each machine that moved, a `template` element of each kind."""
    for machine in MACHINES:
        if not (counts := counted_moves(ledger, machine)):
            continue
        chart = ledger.options.charts.get(machine, machine)
        whole = compose.draw(best_fit(chart, counts, releases_used(ledger)))
        events = defaultdict(set)
        for name, source, event, target in ledger.arcs:
            if name == machine:
                events[source, target].add(event)
        taken = outline(whole, events)
        drawings = {
            "path": overlay.apply(taken, (), None),
            "taken": overlay.apply(taken, None, counts),
            "whole": overlay.apply(whole, None, counts),
        }
        for kind, drawing in drawings.items():
            picture = svg.write(evolve(drawing, key=()))
            yield f'<template id="{kind}-{machine}">{picture}</template>'
