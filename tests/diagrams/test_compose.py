"""What a picture says, read back from its SVG."""

from itertools import pairwise

import pytest

from tests.diagrams.samples import HELD, Picture, each_table, moves
from yarnsm import releases
from yarnsm.diagrams import render
from yarnsm.diagrams.drawing import Tone
from yarnsm.lifecycles import CHARTS
from yarnsm.machine import ArcKind


def draw(chart, **options):
    return Picture(render(chart, "svg", **options))


@each_table
def test_there_is_an_arrow_for_each_move_and_no_other(table):
    assert set(draw(table).arrows) == moves(table)


@pytest.mark.parametrize("chart", CHARTS.values(), ids=CHARTS)
def test_every_event_and_guard_is_shown_where_it_belongs(chart):
    picture = draw(chart)
    everywhere = picture.text.partition("Every state also takes")[2]
    for arc in chart.table.arcs:
        label = picture.label(arc.source, arc.target)
        words = (label + " " + everywhere * (arc.source == arc.target)).replace(",", " ").split()
        assert arc.event in words, arc
        assert arc.guard is None or f"[{arc.guard}]" in words, arc


def test_the_default_of_a_choice_says_else():
    picture = draw("app")
    assert "ATTEMPT_FAILED [can_retry]" in picture.label("RUNNING", "ACCEPTED")
    assert "ATTEMPT_FAILED [else]" in picture.label("RUNNING", "FINAL_SAVING")


def test_an_arc_that_is_never_taken_says_so():
    assert "RECOVER [never]" in draw("app").label("NEW", "FINAL_SAVING")


def test_hidden_arcs_are_not_drawn():
    assert any(
        a.kind is ArcKind.HIDDEN and a.event == "APP_UPDATE_SAVED"
        for a in CHARTS["app"].views["public"].arcs
    )
    picture = draw("app", view="public")
    assert "FINAL_SAVING" not in picture.text
    assert "APP_UPDATE_SAVED" not in picture.text


@each_table
def test_the_normal_path_runs_unbroken_from_the_start_to_an_end(table):
    onward, state = dict(draw(table).moves_in(Tone.MAIN)), table.initial
    while state in onward:
        state = onward.pop(state)
    assert not onward
    assert state in table.final_states


def test_failures_are_grey():
    grey = draw("container").moves_in(Tone.GREY)
    assert {("RUNNING", "KILLED"), ("NEW", "RUNNING"), ("ACQUIRED", "EXPIRED")} <= grey
    assert ("RUNNING", "RELEASED") not in grey


def test_a_save_that_can_only_end_badly_is_grey_whatever_its_event_is_called():
    assert ("SCHEDULED", "FINAL_SAVING") in draw("attempt").moves_in(Tone.GREY)
    assert ("ACCEPTED", "FINAL_SAVING") not in draw("app").moves_in(Tone.GREY)


def test_a_derived_state_joins_the_normal_path():
    assert set(pairwise(["SUBMITTED", "HELD", "ACCEPTED"])) <= draw(HELD).moves_in(Tone.MAIN)
    assert "HELD" not in draw(HELD, view="public").text


def test_a_state_with_no_arcs_is_named_below():
    picture = draw("nm-container")
    assert "CONTAINER_RESOURCES_CLEANINGUP" not in picture.states
    assert "Declared, with no arcs: CONTAINER_RESOURCES_CLEANINGUP" in picture.text


def test_the_public_container_names_its_sub_states():
    assert "CSS_PAUSED" in draw("nm-container", view="public").label("C_RUNNING", "C_RUNNING")


def test_a_release_from_before_the_sub_states_is_not_nested():
    assert "CSS_" not in draw("nm-container", hadoop="2.7.3").text
    assert "CSS_" in draw("nm-container", hadoop="2.9.2").text


def test_a_release_has_guards_only_if_its_table_is_todays():
    assert "can_retry" in draw("app", hadoop="3.5.0").text
    assert "can_retry" not in draw("app", hadoop="2.7.3").text


@pytest.mark.parametrize("machine", releases.MACHINES)
def test_a_difference_marks_exactly_what_changed(machine):
    old, new = (releases.table(machine, release).triples for release in ("2.2.0", "3.1.1"))
    picture = draw(machine, hadoop="3.1.1", diff="2.2.0")
    for sign, triples in (("+", new - old), ("-", old - new)):
        for source, event, target in triples:
            assert sign + event in picture.label(source, target)
        assert picture.text.count("\n" + sign) == len(triples)


def test_no_difference_says_so():
    assert "No arc differs." in draw("app", hadoop="3.3.4", diff="3.3.3").text
    assert "No arc differs." not in draw(HELD, diff="3.5.0").text
