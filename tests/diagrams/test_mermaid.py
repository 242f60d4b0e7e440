"""Our Mermaid source, as Mermaid itself parses and renders it."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.diagrams.samples import AWKWARD, AWKWARD_NAMES, WASHER, each_table, moves, texts
from yarnsm.diagrams import render
from yarnsm.diagrams.drawing import Tone

FOLDER = Path(__file__).parent / "mermaid"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("node") and (FOLDER / "node_modules" / "mermaid").is_dir()),
        reason="needs Node.js and Mermaid: npm ci --prefix tests/diagrams/mermaid",
    ),
]


def rendered(source):
    done = subprocess.run(
        ["node", "render.mjs"], cwd=FOLDER, input=source.encode(), capture_output=True
    )
    if done.returncode != 0:
        raise SyntaxError(done.stderr.decode())
    result = json.loads(done.stdout)
    assert result["warnings"] == []
    return ElementTree.fromstring(result["svg"])


def arrows(svg):
    edges = (e for e in svg.iterfind(".//*[@data-ast]") if e.get("data-ast").startswith("e:"))
    found = {tuple(edge.get("data-ast")[2:].split(">")): edge for edge in edges}
    return {move: edge for move, edge in found.items() if not {"start", "notes"} & set(move)}


def test_mermaid_refuses_bad_source():
    with pytest.raises(SyntaxError):
        rendered(render("app") + 'NEW -->|"unclosed\n')


@each_table
def test_mermaid_finds_every_move_and_guard(table):
    svg = rendered(render(table))
    assert set(arrows(svg)) == moves(table)
    text = "".join(texts(svg)).replace(" ", "")  # Mermaid may break a line at a space
    guards = {arc.guard for arc in table.arcs if arc.guard and arc.source != arc.target}
    assert all(guard.replace(" ", "") in text for guard in guards)


def test_an_overlay_styles_the_right_arrows():
    path = [("RUNNING", "KILLING"), ("KILLING", "DONE")]
    svg = rendered(render("nm-container", path=path, counts={("DONE", "NEW"): 1}))
    styled = {move: ElementTree.tostring(edge).decode() for move, edge in arrows(svg).items()}
    assert {move for move, markup in styled.items() if Tone.LIT.ink.stroke in markup} == set(path)


def test_a_difference_keeps_its_signs():
    text = " ".join(texts(rendered(render("app", diff="2.2.0"))))
    assert "+APP_SAVE_FAILED" in text
    assert "-APP_SAVED" in text


def test_nested_states_have_their_labels_and_arrows():
    svg = rendered(render(WASHER))
    words = {part.text for part in svg.iter()}
    assert {detail.label for detail in WASHER.details} | {*WASHER.events} <= words
    starts = [detail for detail in WASHER.details if len(detail.initial) == 1]
    assert len(arrows(svg)) == len(moves(WASHER)) + len(starts)


def test_names_stay_text():
    svg = rendered(render(AWKWARD))
    assert len(arrows(svg)) == len(AWKWARD.arcs)
    assert {AWKWARD.machine, *AWKWARD_NAMES} <= set(texts(svg))
