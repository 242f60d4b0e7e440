"""Things to draw, and a way to read a picture back."""

from xml.etree import ElementTree

import pytest

from yarnsm.lifecycles import CHARTS, app
from yarnsm.machine import Arc, ArcKind, Event, State, Table, on
from yarnsm.machine.table import StateDetail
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
    "!include nowhere.puml",
    "%date() $x /' y '/",
    "@enduml",
    "[[link]] <&star> <$sprite> ~x",
    "= //a// --b-- <U+0041> &#65;",
    "状態 🚀",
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


def own_table(rows, *details, name="own"):
    """A table from "source event target" rows. A dot in a name joins a parent and its child."""
    arcs = tuple(Arc(*row.split()) for row in rows.split(";"))
    given = {detail.name: detail for detail in details}
    named = [*(end for arc in arcs for end in (arc.source, arc.target)), *given]
    parts = (state.split(".") for state in named)
    states = tuple(dict.fromkeys(".".join(p[: n + 1]) for p in parts for n in range(len(p))))
    return Table(
        machine=name,
        initial=named[0],
        states=states,
        events=tuple(dict.fromkeys(arc.event for arc in arcs)),
        arcs=arcs,
        details=tuple(given.get(state) or detail(state) for state in states),
    )


def detail(name, **fields):
    parent, _, label = name.rpartition(".")
    return StateDetail(name, label, parent or None, **fields)


WASHER = own_table(
    """off start on; on.drum.fill full on.drum.wash; on.drum.wash drain on.drum.spin;
    on.door.open shut on.door.locked; on.drum.spin stop done; on unplug off; on tick on;
    on rinse on.drum.wash; on.drum.wash reset on; on.drum leak fault;
    fault.beep mute fault.quiet; fault mend on.drum.spin""",
    detail("on", initial=("on.drum", "on.door"), timeout="after 2 h: unplug"),
    detail("on.drum", initial=("on.drum.fill",)),
    detail("on.drum.fill", timeout="after 30 s: leak"),
    detail("on.door", initial=("on.door.open",)),
    detail("fault", initial=("fault.beep",)),
    detail("done", final=True),
    detail("spare"),
    name="washer",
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
        self.final = {s for s, box in self.states.items() if len(box.findall("{*}rect")) == 2}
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
