"""Hidden events, and one state's neighbourhood."""

import json

import pytest

from tests.diagrams.samples import WASHER, Picture, moves, own_table
from yarnsm.diagrams import render
from yarnsm.diagrams.drawing import Tone
from yarnsm.errors import YarnsmError
from yarnsm.lifecycles import CHARTS

CONTAINER = CHARTS["container"].table


def draw(chart, **options):
    return Picture(render(chart, "svg", **options))


def test_a_hidden_event_is_named_only_in_the_note():
    picture = draw("container", hide=["KILL", "EXPIRE"])
    kept = (arc for arc in CONTAINER.arcs if arc.event not in ("KILL", "EXPIRE"))
    assert set(picture.arrows) == {(a.source, a.target) for a in kept if a.source != a.target}
    above, note, _ = picture.text.partition("Hidden events: KILL, EXPIRE.")
    assert note
    assert not {"KILL", "EXPIRE"} & set(above.replace(",", " ").split())


def test_one_name_is_not_taken_for_its_letters():
    assert render("container", hide="KILL") == render("container", hide=iter(["KILL", "KILL"]))


@pytest.mark.parametrize("options", [{"hide": ["START"]}, {"around": "NEW"}], ids=str)
def test_a_state_whose_ways_out_are_left_out_does_not_look_final(options):
    table = own_table("NEW ASK RESERVED; RESERVED START DONE; NEW QUIT GONE")
    picture = draw(table, **options)
    assert "RESERVED" not in picture.final
    assert "GONE" in picture.final
    assert "ways out not shown" in picture.label("RESERVED", "RESERVED")
    assert "ways out" not in picture.label("NEW", "NEW") + picture.label("GONE", "GONE")
    assert "RESERVED" not in json.loads(render(table, "json", **options))["final"]


def test_around_shows_a_state_with_the_arcs_into_and_out_of_it():
    picture = draw("container", around="ACQUIRED")
    assert set(picture.arrows) == {move for move in moves(CONTAINER) if "ACQUIRED" in move}
    assert set(picture.states) == {state for move in picture.arrows for state in move}
    assert "States left out: RESERVED." in picture.text


def test_around_a_child_shows_its_parents_and_their_ways_out():
    picture = draw(WASHER, around="on.door.locked")
    assert set(picture.arrows) == {
        ("on.door.open", "on.door.locked"),
        ("on", "off"),
        ("on", "on.drum.wash"),
    }
    assert {"on.door", "on.drum"} <= set(picture.states)


def test_around_an_initial_child_shows_the_way_into_its_parent():
    assert ("off", "on") in draw(WASHER, around="on.drum.fill").arrows


def test_around_a_parent_shows_all_inside_it():
    assert ("fault.beep", "fault.quiet") in draw(WASHER, around="fault").arrows


@pytest.mark.parametrize("kind", ["svg", "mermaid", "dot", "plantuml"])
def test_every_picture_says_what_it_leaves_out(kind):
    source = render("app", kind, hide=["KILL"], around="FINISHING")
    assert "Hidden events" in source
    assert "Only the arcs into and out of FINISHING" in source
    assert "APP_ACCEPTED" not in source


def test_json_says_what_it_leaves_out():
    document = json.loads(render("container", "json", hide=["KILL"], around="ACQUIRED"))
    assert document["left_out"] == {"events": ["KILL"], "states": ["RESERVED", "KILLED"]}
    assert all("ACQUIRED" in (arc["from"], *arc["to"]) for arc in document["arcs"])
    assert "KILL" not in document["events"]


def test_a_view_has_its_own_states():
    assert "C_NEW" in draw("nm-container", view="public", around="C_RUNNING").states
    with pytest.raises(YarnsmError, match="public view has no state 'FINAL_SAVING'"):
        render("app", view="public", around="FINAL_SAVING")


def test_a_difference_can_hide_an_event_that_was_removed():
    assert "-APP_SAVED" not in draw("app", diff="2.2.0", hide=["APP_SAVED"]).text
    document = json.loads(render("app", "json", diff="2.2.0", hide=["APP_SAVED"]))
    assert "APP_SAVED" not in json.dumps(document["removed"])


def test_a_move_that_is_left_out_is_not_called_foreign():
    counts = {("NEW", "ALLOCATED"): 2, ("ALLOCATED", "KILLED"): 1}
    picture = draw("container", hide=["KILL"], counts=counts)
    assert picture.moves_in(Tone.LIT) == {("NEW", "ALLOCATED")}
    assert "taken, but are not shown: 1" in picture.text
    assert "not in this chart" not in picture.text


@pytest.mark.parametrize(
    ("chart", "options", "message"),
    [
        ("app", {"hide": ["kill"]}, "no event 'kill'. Did you mean 'KILL'"),
        ("app", {"around": "RUNING"}, "no state 'RUNING'. Did you mean 'RUNNING'"),
        ("app", {"around": "?"}, "no state '.'. Its states are NEW, NEW_SAVING"),
        (WASHER, {"around": "spin"}, "Did you mean 'on.drum.spin'"),
    ],
)
def test_an_unknown_name_gets_the_right_ones(chart, options, message):
    with pytest.raises(YarnsmError, match=message):
        render(chart, **options)
