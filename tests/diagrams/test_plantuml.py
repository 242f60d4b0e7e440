"""Our PlantUML source, as PlantUML itself draws it."""

import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

from tests.diagrams.samples import AWKWARD, AWKWARD_NAMES, TABLES, WASHER, moves, texts
from yarnsm.diagrams import render
from yarnsm.diagrams.drawing import Tone

SOURCES = {
    **{f"{table.machine}-{table.view}": render(table, "plantuml") for table in TABLES},
    "awkward": render(AWKWARD, "plantuml"),
    "washer": render(WASHER, "plantuml"),
    "around": render(WASHER, "plantuml", around="on.drum.spin", hide=["tick"]),
    "diff": render("app", "plantuml", diff="2.2.0"),
    "counts": render("container", "plantuml", counts={("NEW", "ALLOCATED"): 1200}),
}


def run_plantuml(program, folder, sources):
    """Each source's SVG, from one run since Java is slow to start."""
    for name, source in sources.items():
        (folder / f"{name}.puml").write_text(source, encoding="ascii")
    command = [program, "-Djava.awt.headless=true", "-tsvg", *folder.glob("*.puml")]
    quick_start = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    subprocess.run(command, env=os.environ | quick_start, check=True, capture_output=True)
    return {name: ElementTree.parse(folder / f"{name}.svg").getroot() for name in sources}


@pytest.fixture(scope="module")
def drawn(plantuml, tmp_path_factory):
    return run_plantuml(plantuml, tmp_path_factory.mktemp("plantuml"), SOURCES)


def test_plantuml_refuses_bad_source(plantuml, tmp_path):
    with pytest.raises(subprocess.CalledProcessError):
        run_plantuml(plantuml, tmp_path, {"bad": SOURCES["washer"].replace("state ", "stat ", 1)})


@pytest.mark.parametrize("table", TABLES, ids=lambda t: f"{t.machine}-{t.view}")
def test_plantuml_finds_every_move(drawn, table):
    name = f"{table.machine}-{table.view}"
    states = {id: state for state, id in re.findall(r"<b>(\w+)</b>\S* as (s\d+)", SOURCES[name])}
    links = (
        re.fullmatch(r"(s\d+)(?:-to-|-+>?)(s\d+)", e.get("id", "")) for e in drawn[name].iter()
    )
    assert {(states[link[1]], states[link[2]]) for link in links if link} == moves(table)


def test_names_stay_text(drawn):
    wanted = {AWKWARD.machine, *AWKWARD_NAMES}
    wanted |= {text for arc in AWKWARD.arcs for text in (arc.event, f"[{arc.guard}]")}
    assert wanted <= set(texts(drawn["awkward"]))


def test_children_lie_inside_their_parents(drawn):
    def frames_around(label):
        (text,) = (e for e in drawn["washer"].iterfind(".//{*}text") if e.text == label)
        x, y = float(text.get("x")), float(text.get("y"))
        rectangles = drawn["washer"].iterfind(".//{*}rect")
        areas = {tuple(float(r.get(k)) for k in ("x", "y", "width", "height")) for r in rectangles}
        return {(a, b) for a, b, w, h in areas if a < x < a + w and b < y < b + h}

    assert frames_around("on") < frames_around("drum") < frames_around("fill")
    assert not frames_around("on") <= frames_around("off")


def test_notes_differences_and_overlays_are_drawn(drawn):
    assert "Hidden events: tick." in texts(drawn["around"])
    assert {"+APP_SAVE_FAILED", "-APP_SAVED"} <= set(texts(drawn["diff"]))
    assert "1,200 times" in texts(drawn["counts"])
    paths = drawn["counts"].iterfind(".//{*}path")
    assert sum(Tone.LIT.ink.stroke in path.get("style", "").lower() for path in paths) == 1
