import json
from pathlib import Path

import pytest

from yarnsm import CHARTS, effects
from yarnsm.machine import ArcKind
from yarnsm.releases import MACHINES

DUMP = Path(__file__).parents[1] / "hadoop" / "recorded" / "tables" / "3.5.0.json"


@pytest.mark.parametrize("machine", MACHINES)
def test_each_chart_equals_hadoops_dump(machine):
    ours, theirs = (
        CHARTS[machine].table,
        json.loads(DUMP.read_text())["machines"][MACHINES[machine]],
    )
    assert ours.initial == theirs["initial"]
    assert sorted(ours.states) == sorted(theirs["states"])
    assert sorted(ours.events) == sorted(theirs["events"])
    assert ours.triples == {(a["from"], a["event"], to) for a in theirs["arcs"] for to in a["to"]}


def test_only_one_arc_is_declared_and_never_taken():
    arcs = [
        arc for chart in CHARTS.values() for arc in chart.table.arcs if arc.kind is ArcKind.NEVER
    ]
    assert [(a.source, a.event, a.target) for a in arcs] == [("NEW", "RECOVER", "FINAL_SAVING")]


def test_the_answers_that_effects_name_are_events():
    events = {event for chart in CHARTS.values() for event in chart.table.events}
    answers = {name for kind in effects.Request.__subclasses__() for name in kind.other_answers}
    assert answers
    assert answers <= events
