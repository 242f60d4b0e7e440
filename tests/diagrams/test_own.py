"""Lifecycles that have nothing of YARN in them."""

import json
from itertools import pairwise
from types import SimpleNamespace

import pytest
from attrs import evolve
from transitions import Machine

from tests.diagrams.samples import WASHER, Picture, detail, moves, own_table
from yarnsm.diagrams import render
from yarnsm.diagrams.drawing import Tone
from yarnsm.errors import YarnsmError


def draw(chart, **options):
    return Picture(render(chart, "svg", **options))


def test_every_state_and_move_is_drawn():
    picture = draw(WASHER)
    assert set(picture.states) == set(WASHER.states)
    assert set(picture.arrows) == moves(WASHER)


def test_a_box_has_its_label_timeout_and_regions():
    picture = draw(WASHER)
    assert picture.label("on.drum.fill", "on.drum.fill") == "fill\nafter 30 s: leak"
    assert "in parallel: drum, door" in picture.label("on", "on")


@pytest.mark.parametrize(
    ("rows", "details", "final"),
    [
        ("a go p; p.x go p.y; p quit z", [detail("p", initial=("p.x",))], {"z"}),
        ("a go p; p.x go p.y; p.x quit z", [detail("p", initial=("p.x",))], {"p.y", "z"}),
        ("a go p", [detail("p", initial=("p.x",)), detail("p.x")], {"p.x"}),
        ("a go p; p.x quit z", [detail("p", initial=("p.x", "p.y")), detail("p.y")], {"z"}),
        ("a go b; b undo a", [detail("b", final=True)], {"b"}),
    ],
    ids=["left with its parent", "a dead end", "initial", "left with another region", "declared"],
)
def test_final_states(rows, details, final):
    assert draw(own_table(rows, *details)).final == final


@pytest.mark.parametrize(
    ("rows", "path"),
    [
        ("new run busy; busy oops failed; busy end done", "new busy done"),
        ("a drop z; a go b; b drop z; b go c", "a b c"),
        ("a go b; b jam j; j clear b; b go c; c again a", "a b c"),
        ("off flip lit; lit flip off", "off lit"),
    ],
    ids=["not to a failure", "not to a way out of anywhere", "past a pause", "two states"],
)
def test_the_main_path(rows, path):
    assert draw(own_table(rows)).moves_in(Tone.MAIN) == set(pairwise(path.split()))


def test_names_are_not_taken_for_yarns_failures():
    picture = draw(own_table("SICK RECOVER WELL; SICK KILL_GERMS WELL; WELL FAIL LOST"))
    assert not picture.moves_in(Tone.GREY)
    assert "kill, failure, recovery" not in picture.text


@pytest.mark.parametrize(
    "table",
    [own_table("NEW go RUNNING", name="app"), evolve(own_table("a go b", name="app"), details=())],
    ids=["details", "other states"],
)
def test_a_machine_named_app_is_not_yarns(table):
    assert "RMApp" not in draw(table).text
    with pytest.raises(YarnsmError, match="only an internal view"):
        render(table, view="public")


def test_hadoop_has_nothing_to_compare_with():
    with pytest.raises(YarnsmError, match="Hadoop has no 'washer'"):
        render(WASHER, diff="3.3.6")


def test_moves_between_inner_states_count_for_their_parents_arcs():
    counts = {("off", "on.drum.fill"): 4, ("on.drum.fill", "off"): 1, ("on.drum.spin", "off"): 2}
    picture = draw(WASHER, counts=counts)
    assert picture.moves_in(Tone.LIT) == {("off", "on"), ("on", "off")}
    assert "3 times" in picture.label("on", "off")
    assert picture.states["on.drum"].get("data-tone") == "lit"
    assert "not in this chart" not in picture.text


def test_a_move_of_parallel_states_counts_for_each_arc_once():
    start, later = "on.door.open + on.drum.fill", "on.door.locked + on.drum.wash"
    picture = draw(WASHER, counts={("off", start): 1, (start, later): 1, (later, "off"): 1})
    inner = {("on.door.open", "on.door.locked"), ("on.drum.fill", "on.drum.wash")}
    assert picture.moves_in(Tone.LIT) == {("off", "on"), ("on", "off"), *inner}
    assert "times" not in picture.text


def test_a_stock_machine_in_each_form(tmp_path):
    markup = {"name": "node", "states": ["NEW", "UP"], "initial": "NEW"}
    markup["transitions"] = [{"trigger": "boot", "source": "NEW", "dest": "UP"}]
    (file := tmp_path / "node.json").write_text(json.dumps(markup))
    model = SimpleNamespace(machine=Machine(**markup))
    for form in (model.machine, model, lambda: model, markup, file):
        picture = draw(form)
        assert set(picture.arrows) == {("NEW", "UP")}
        assert picture.root.get("aria-label") == "node"


def test_what_holds_no_machine_is_refused():
    with pytest.raises(YarnsmError, match="this int is not a Chart"):
        render(7)


def test_json_has_the_details():
    details = json.loads(render(WASHER, "json"))["details"]
    assert details[WASHER.states.index("on.drum")] == {
        "name": "on.drum",
        "label": "drum",
        "parent": "on",
        "initial": ["on.drum.fill"],
        "final": False,
        "timeout": "",
    }
