"""The page's diagrams: each is drawn once, and the script copies it and lights a path on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from html import escape

from attrs import evolve

from yarnsm.diagrams import compose, overlay, svg
from yarnsm.diagrams.fitting import best_fit, outline
from yarnsm.diagrams.subject import Drawable
from yarnsm.releases import MACHINES
from yarnsm.replay.ledger import JOB, Ledger
from yarnsm.replay.moves import counted_moves, releases_used


def shown_machines(ledger: Ledger) -> list[str]:
    """Return the machines that the page speaks of. A plain job's user need not know of YARN's."""
    return [*([] if ledger.noun == JOB else MACHINES), *ledger.tables]


def templates(ledger: Ledger) -> Iterator[str]:
    """For each machine that moved, a `template` element of each kind."""
    for machine in shown_machines(ledger):
        if not (counts := counted_moves(ledger, machine)):
            continue
        chart: Drawable = ledger.tables.get(machine) or ledger.options.derived(machine) or machine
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
            yield f'<template id="{kind}-{escape(machine)}">{picture}</template>'
