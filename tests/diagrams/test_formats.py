import io
import json
import struct
import subprocess
from xml.etree import ElementTree

import pytest
from attrs import evolve

from tests.diagrams.samples import (
    AWKWARD,
    AWKWARD_NAMES,
    HELD,
    WASHER,
    Picture,
    each_table,
    moves,
    texts,
)
from yarnsm import releases
from yarnsm.diagrams import matrix, render
from yarnsm.diagrams.drawing import Tone
from yarnsm.errors import YarnsmError
from yarnsm.lifecycles import CHARTS
from yarnsm.machine import Table


def run_dot(graphviz, source, kind):
    done = subprocess.run([graphviz, f"-T{kind}"], input=source.encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


@each_table
def test_graphviz_finds_every_move(graphviz, table):
    graph = json.loads(run_dot(graphviz, render(table, "dot"), "json0"))
    names = [item["name"] for item in graph["objects"]]
    found = {(names[edge["tail"]], names[edge["head"]]) for edge in graph["edges"]}
    assert found == moves(table) | {("", table.initial)}


def test_dot_nests_clusters(graphviz):
    objects = json.loads(run_dot(graphviz, render("nm-container", "dot"), "json0"))["objects"]
    named = {item["name"]: item for item in objects}
    paused = named["cluster_CSS_PAUSED"]
    assert {objects[index]["name"] for index in paused["nodes"]} == {"PAUSED", "RESUMING"}
    assert paused["_gvid"] in named["cluster_C_RUNNING"]["subgraphs"]


def test_dot_puts_children_in_their_parents_cluster(graphviz):
    graph = json.loads(run_dot(graphviz, render(WASHER, "dot"), "json0"))
    named = {item["name"]: item for item in graph["objects"]}
    assert named["on.door.open"]["_gvid"] in named["cluster_on.door"]["nodes"]
    assert named["cluster_on.door"]["_gvid"] in named["cluster_on"]["subgraphs"]
    (leak,) = (edge for edge in graph["edges"] if "leak" in edge.get("label", ""))
    assert (leak["ltail"], leak["lhead"]) == ("cluster_on.drum", "cluster_fault")


def test_cairosvg_draws_the_picture():
    cairosvg = pytest.importorskip("cairosvg", reason="needs CairoSVG: make .venv/has-browser")
    image = pytest.importorskip("PIL.Image")
    png = image.open(io.BytesIO(cairosvg.svg2png(render("app", "svg").encode())))
    colours = {"#" + bytes(rgb).hex() for _, rgb in png.convert("RGB").getcolors(1 << 24)}
    assert {Tone.MAIN.ink.fill, Tone.MAIN.ink.stroke} <= colours


def test_names_stay_text_in_dot(graphviz):
    svg = ElementTree.fromstring(run_dot(graphviz, render(AWKWARD, "dot"), "svg"))
    assert {AWKWARD.machine, *AWKWARD_NAMES} <= set(texts(svg))


def test_names_stay_text_in_svg():
    picture = Picture(render(AWKWARD, "svg"))
    assert set(picture.states) == set(AWKWARD_NAMES) <= set(texts(picture.root))
    assert picture.root.find(".//{*}script") is None


@pytest.mark.parametrize("kind", ["mermaid", "dot", "svg", "plantuml", "json"])
def test_control_characters_are_spelt_out(kind):
    name = "a\x1b[2J\x00\nb"
    source = render(Table(name, name, (name,), (), ()), kind)
    assert all(line.isprintable() for line in source.split("\n"))


def test_svg_is_white_and_safe_to_embed_twice():
    root = Picture(render("nm-container", "svg")).root
    assert root[0].attrib == {
        "fill": "#ffffff",
        "width": root.get("width"),
        "height": root.get("height"),
    }
    assert not root.findall(".//*[@id]")


@pytest.mark.parametrize(
    "chart", ["nm-container", AWKWARD, WASHER], ids=["frames", "awkward", "nested"]
)
def test_png_is_the_svg_at_twice_the_size(chart):
    png, root = render(chart, "png"), Picture(render(chart, "svg")).root
    assert png.startswith(b"\x89PNG")
    size = [2 * float(root.get(side)) for side in ("width", "height")]
    assert list(struct.unpack(">II", png[16:24])) == pytest.approx(size, abs=4)


def test_json_is_the_reference_tables_shape(shared):
    def unordered(machine):
        arcs = {(arc["from"], arc["event"]): set(arc["to"]) for arc in machine["arcs"]}
        return {
            **machine,
            "states": {*machine["states"]},
            "events": {*machine["events"]},
            "arcs": arcs,
        }

    dumps = [json.loads(file.read_text()) for file in (shared / "hadoop" / "tables").glob("*.json")]
    assert dumps
    for dump in dumps:
        for name, theirs in dump["machines"].items():
            ours = json.loads(render(name, "json", hadoop=dump["releases"][0]))
            assert unordered(ours) == unordered(theirs)


def test_json_of_a_difference():
    document = json.loads(render(HELD, "json", diff=releases.releases()[-1]))
    assert document["added"] == {
        "states": ["HELD"],
        "events": ["RELEASE"],
        "arcs": [
            {"from": "SUBMITTED", "event": "APP_ACCEPTED", "to": ["HELD"]},
            {"from": "HELD", "event": "RELEASE", "to": ["ACCEPTED"]},
        ],
    }
    gone = {"from": "SUBMITTED", "event": "APP_ACCEPTED", "to": ["ACCEPTED"]}
    assert document["removed"] == {"states": [], "events": [], "arcs": [gone]}


def test_the_matrix_tells_the_outcomes_apart():
    cells = {}
    for block in matrix.write(CHARTS["app"].table).split("\n\n"):
        (_, *states), _, *rows = (
            [c.strip() for c in r.split("|")[1:-1]] for r in block.splitlines()
        )
        for event, *row in rows:
            cells |= {(state, event): cell for state, cell in zip(states, row, strict=True)}
    assert cells["NEW", "START"] == "**NEW_SAVING**"
    assert cells["ACCEPTED", "ATTEMPT_FAILED"] == "stays if can_retry<br>**FINAL_SAVING** otherwise"
    assert cells["NEW", "RECOVER"].endswith("**FINAL_SAVING** never")
    assert cells["KILLING", "KILL"] == "ignored"
    assert cells["RUNNING", "START"] == ""


def test_names_stay_text_in_the_matrix():
    text = matrix.write(evolve(AWKWARD, states=AWKWARD_NAMES[:4]))
    assert {line.count("|") for line in text.splitlines()} == {6}
    assert "<script>" not in text


@pytest.mark.parametrize(
    "shown",
    [HELD, CHARTS["app"].views["public"], releases.table("app", "2.2.0")],
    ids=["chart", "view", "release"],
)
def test_charts_and_tables_display_themselves_in_a_notebook(shown):
    assert "ACCEPTED" in Picture(shown._repr_mimebundle_()["image/svg+xml"]).states


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(YarnsmError, match="'pdf'; use mermaid, dot, svg, png, plantuml, json"):
        render("app", "pdf")
