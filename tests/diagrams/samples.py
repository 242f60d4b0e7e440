"""Things to draw, and a way to read a picture back."""

from xml.etree import ElementTree

import pytest

from yarnsm.lifecycles import CHARTS, app
from yarnsm.machine import Arc, ArcKind, Event, State, Table, on
from yarnsm.records import YarnApplicationState

TABLES = [table for chart in CHARTS.values() for table in (chart.table, *chart.views.values())]
each_table = pytest.mark.parametrize("table", TABLES, ids=lambda t: f"{t.machine}-{t.view}")


class Extra(State):
    HELD = "HELD"


class Release(Event):
    machine = "app"


HELD = CHARTS["app"].derive(
    states={Extra.HELD: YarnApplicationState.SUBMITTED},
    events=[Release],
    rows={
        app.State.SUBMITTED: [on(app.AppAccepted, to=Extra.HELD)],
        Extra.HELD: [on(Release, to=app.State.ACCEPTED)],
    },
)

AWKWARD_NAMES = (
    'say "hi"',
    "<script>alert(1)</script>",
    "a &amp; b",
    "back\\Nslash\\",
    "end",
    "start",
    "__init__",
    "x --> y; %% z",
    "direction LR",
    "**bold** `code` #35; |",
    "Größe",
)
AWKWARD = Table(
    machine='a "b": <c>',
    initial=AWKWARD_NAMES[0],
    states=AWKWARD_NAMES,
    events=tuple(f"on {name}" for name in AWKWARD_NAMES),
    arcs=tuple(
        Arc(source, f"on {source}", target, guard=f"if {source}")
        for source, target in zip(AWKWARD_NAMES, AWKWARD_NAMES[1:] + AWKWARD_NAMES[:1], strict=True)
    ),
)


def moves(table):
    """The pairs of states that must have an arrow."""
    shown = (arc for arc in table.arcs if arc.kind is not ArcKind.HIDDEN)
    return {(arc.source, arc.target) for arc in shown if arc.source != arc.target}


def texts(element):
    return ["".join(text.itertext()) for text in element.iterfind(".//{*}text")]


class Picture:
    """What an SVG of ours shows."""

    def __init__(self, svg):
        self.root = ElementTree.fromstring(svg)
        self.text = "\n".join(texts(self.root))
        self.states = {g.get("data-state"): g for g in self.root.iterfind("{*}g[@data-state]")}
        self.arrows = {
            (g.get("data-source"), g.get("data-target")): g
            for g in self.root.iterfind("{*}g[@data-source]")
        }

    def label(self, source, target):
        return "\n".join(
            texts(self.states[source] if source == target else self.arrows[source, target])
        )

    def pen(self, source, target):
        return self.arrows[source, target].find("{*}path").attrib

    def moves_in(self, tone):
        return {move for move in self.arrows if self.pen(*move)["stroke"] == tone.ink.stroke}
