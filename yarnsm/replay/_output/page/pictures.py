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
from yarnsm.replay._history.summary import Summary
from yarnsm.replay._output.moves import releases_used
from yarnsm.replay._records import JOB
from yarnsm.replay._run import Logs
from yarnsm.replay.result import Result


def shown_machines(summary: Summary) -> list[str]:
    """Return the machines that the page speaks of. A plain job's user need not know of YARN's."""
    return [*([] if summary.noun == JOB else MACHINES), *summary.tables]


def templates(logs: Logs, result: Result) -> Iterator[str]:
    """For each machine that moved, a `template` element of each kind."""
    summary = logs.summary
    for machine in shown_machines(summary):
        if not (counts := summary.moves(machine)):
            continue
        chart: Drawable = summary.tables.get(machine) or logs.options.derived(machine) or machine
        whole = compose.draw(best_fit(chart, counts, releases_used(result)))
        events = defaultdict(set)
        for name, source, event, target in summary.arcs:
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
