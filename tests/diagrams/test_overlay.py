import pytest

from tests.diagrams.samples import Picture
from yarnsm.diagrams import render
from yarnsm.diagrams.drawing import Tone
from yarnsm.errors import YarnsmError

PATH = [("NEW", "ALLOCATED"), ("ALLOCATED", "KILLED")]
COUNTS = {("NEW", "ALLOCATED"): 12_000, ("ALLOCATED", "KILLED"): 3, ("NEW", "RESERVED"): 0}


def draw(**overlay):
    return Picture(render("container", "svg", **overlay))


def test_a_path_is_lit_and_all_else_is_grey():
    picture = draw(path=iter(PATH))
    assert picture.moves_in(Tone.LIT) == set(PATH)
    assert picture.moves_in(Tone.GREY) == set(picture.arrows) - set(PATH)
    lit = {s for s, box in picture.states.items() if box[0].get("fill") == Tone.LIT.ink.fill}
    assert lit == {"NEW", "ALLOCATED", "KILLED"}


def test_counts_are_written_and_set_the_width():
    picture = draw(counts=COUNTS)
    assert picture.moves_in(Tone.LIT) == set(PATH)
    assert "12,000 times" in picture.label("NEW", "ALLOCATED")
    often, seldom, never = (float(picture.pen(*move)["stroke-width"]) for move in COUNTS)
    assert often > seldom > never


def test_with_both_only_the_path_is_lit():
    picture = draw(path=PATH[:1], counts=COUNTS)
    assert picture.moves_in(Tone.LIT) == set(PATH[:1])
    assert "3 times" in picture.label("ALLOCATED", "KILLED")


def test_nothing_taken_lights_nothing():
    picture = draw(counts={})
    assert picture.moves_in(Tone.GREY) == set(picture.arrows)


def test_a_self_loop_is_counted_in_its_box():
    assert "stayed once" in draw(counts={("RUNNING", "RUNNING"): 1}).label("RUNNING", "RUNNING")


@pytest.mark.parametrize("kind", ["svg", "dot", "mermaid", "plantuml"])
def test_every_format_shows_counts_and_moves_that_the_chart_lacks(kind):
    source = render("container", kind, counts={**COUNTS, ("KILLED", "RUNNING"): 2})
    assert "12,000 times" in source
    assert Tone.LIT.ink.stroke in source
    assert "Taken 2 times, but not in this chart" in source
    assert "KILLED to RUNNING" in source


@pytest.mark.parametrize(
    ("kind", "overlay", "message"),
    [
        ("svg", {"path": ["NEW", "ALLOCATED"]}, "'NEW' is not a .source, target. pair"),
        ("svg", {"counts": {("NEW", "ALLOCATED"): -1}}, "negative"),
        ("json", {"path": PATH}, "need a picture"),
    ],
)
def test_bad_overlays_are_refused(kind, overlay, message):
    with pytest.raises(YarnsmError, match=message):
        render("container", kind, **overlay)
