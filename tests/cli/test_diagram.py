import csv
import json
import os
import subprocess
import sys
from importlib import resources
from itertools import pairwise

import pytest
from click.testing import CliRunner

from tests.diagrams.samples import Picture, texts
from tests.replay.logs import banner, log, moves
from yarnsm import releases
from yarnsm.cli import main
from yarnsm.diagrams import render
from yarnsm.diagrams.drawing import Tone
from yarnsm.replay import replay

HELD = "tests.diagrams.samples:HELD"


@pytest.fixture(autouse=True)
def in_an_empty_folder_without_graphviz(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))


def diagram(*arguments):
    return CliRunner().invoke(main, ["diagram", *arguments], catch_exceptions=False)


def test_no_machine_lists_them_with_class_names_that_work():
    result = diagram()
    assert result.exit_code == 0
    rows = [
        line.split() for line in result.stdout.splitlines() if line[:2] == "  " and line[2] != " "
    ]
    assert [row[0] for row in rows] == list(releases.MACHINES)
    assert [releases.machine_named(row[1]) for row in rows] == list(releases.MACHINES)


def test_the_default_is_mermaid_on_standard_output():
    result = diagram("RMAppImpl")
    assert (result.exit_code, result.stdout, result.stderr) == (0, render("app", "mermaid"), "")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.svg", "svg"),
        ("a.SVG", "svg"),
        ("a.gv", "dot"),
        ("a.json", "json"),
        ("a.mmd", "mermaid"),
        ("a.puml", "plantuml"),
        ("a.plantuml", "plantuml"),
        ("a", "mermaid"),
    ],
)
def test_the_suffix_picks_the_format(tmp_path, name, kind):
    result = diagram("node", "-o", name)
    assert (result.exit_code, result.output) == (0, "")
    assert (tmp_path / name).read_text() == render("node", kind)


def test_an_unknown_suffix_gets_mermaid_and_a_word_about_it(tmp_path):
    assert "this is Mermaid" in diagram("node", "-o", "a.pdf").stderr
    assert (tmp_path / "a.pdf").read_text() == render("node", "mermaid")


def test_format_beats_the_suffix(tmp_path):
    diagram("node", "--format", "dot", "-o", "a.svg")
    assert (tmp_path / "a.svg").read_text().startswith("digraph")


def test_hide_and_around():
    result = diagram("app", "--hide", "KILL", "--hide", "RECOVER", "--around", "ACCEPTED")
    assert result.stdout == render("app", hide=["KILL", "RECOVER"], around="ACCEPTED")


def test_the_public_view():
    states = json.loads(diagram("nm-container", "--view", "public", "-f", "json").stdout)["states"]
    assert states == ["C_NEW", "C_RUNNING", "C_COMPLETE"]


def test_a_vendor_release_says_which_tables_it_got():
    result = diagram("app", "--hadoop", "2.7.3-amzn-6", "--diff", "2.2.0")
    assert "in Hadoop 2.7.3, compared with Hadoop 2.2.0" in result.stdout
    assert result.stderr == "Hadoop 2.7.3-amzn-6: using the tables of 2.7.3, the nearest.\n"


@pytest.mark.parametrize("machine", [[], ["app"], ["RMApp"]])
def test_a_chart_of_ones_own(machine):
    assert "HELD -->" in diagram(*machine, "--chart", HELD).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("job", "no machine is named 'job'; use app, attempt"),
        ("", "name a MACHINE"),
        ("app --hadoop latest", "not a Hadoop version"),
        ("app --diff latest", "not a Hadoop version"),
        ("app --view sub-state", "app has no 'sub-state' view"),
        ("app --view public --hadoop 2.7.3", "app in Hadoop 2.7.3 has only an internal view"),
        ("app --view public --diff 2.7.3", "internal view only"),
        ("app --hide KIL", "Did you mean 'KILL'"),
        ("app --around NOWHERE", "Its states are NEW, "),
        ("app --chart nowhere:CHART", "can't load nowhere:CHART"),
        (f"node --chart {HELD}", "a chart of app, but none of node"),
        (f"--chart {HELD} --chart {HELD}", "one is drawn at a time"),
        (f"--chart {HELD} --hadoop 3.3.6", "not a chart of your own"),
    ],
)
def test_bad_use_names_its_cause_and_spares_the_output(tmp_path, arguments, cause):
    (tmp_path / "old.svg").write_text("<svg>precious</svg>")
    result = diagram(*arguments.split(), "-o", "old.svg")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert (tmp_path / "old.svg").read_text() == "<svg>precious</svg>"


def test_a_missing_folder_is_named():
    result = diagram("app", "-o", "nowhere/app.svg")
    assert result.exit_code == 2
    assert "app.svg: there is no folder nowhere" in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_png_is_not_sent_to_a_terminal():
    ours, theirs = os.openpty()
    with os.fdopen(ours), os.fdopen(theirs, "w") as terminal:
        command = [sys.executable, "-m", "yarnsm", "diagram", "app", "--format", "png"]
        done = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert "PNG is not for a terminal" in done.stderr


SAMPLE = str(resources.files("yarnsm") / "sample")


def sample_application(number):
    return replay(SAMPLE).applications[number - 1].id


def picture(*arguments):
    return Picture(diagram(*arguments, "--format", "svg").stdout)


def test_logs_weight_the_arcs():
    drawn = picture("app", SAMPLE)
    assert "3 times" in drawn.label("NEW", "NEW_SAVING")
    assert "once" in drawn.label("RUNNING", "KILLING")
    assert ("NEW", "KILLED") in drawn.moves_in(Tone.GREY)


def test_one_entity_has_its_path_lit():
    states = "NEW NEW_SAVING SUBMITTED ACCEPTED RUNNING KILLING FINAL_SAVING KILLED"
    drawn = picture("app", SAMPLE, "--path", sample_application(3))
    assert drawn.moves_in(Tone.LIT) == set(pairwise(states.split()))
    assert "once" not in drawn.label("NEW", "NEW_SAVING")


def test_an_application_stands_for_its_containers():
    drawn = picture("nm-container", SAMPLE, "--path", sample_application(2))
    assert "2 times" in drawn.label("RUNNING", "EXITED_WITH_FAILURE")
    assert ("RUNNING", "KILLING") not in drawn.moves_in(Tone.LIT)


def test_an_old_log_is_drawn_on_its_own_release(tmp_path):
    lines = log(banner("2.7.3", "NodeManager"), moves("nm-container", "NEW LOCALIZED RUNNING"))
    (tmp_path / "nm.log").write_text("\n".join(lines) + "\n")
    result = diagram("nm-container", "nm.log", "--format", "svg")
    assert "Hadoop 2.7.3" in result.stderr
    assert Picture(result.stdout).moves_in(Tone.LIT) == {
        ("NEW", "LOCALIZED"),
        ("LOCALIZED", "RUNNING"),
    }


def test_a_bare_log_takes_the_machine_and_keeps_its_view(tmp_path):
    (tmp_path / "a.csv").write_text("id,from,to\nx,NEW,RUNNING\ny,NEW,RUNNING\n")
    assert "2 times" in picture("node", "a.csv").label("NEW", "RUNNING")
    (tmp_path / "b.csv").write_text("id,from,to\nx,C_NEW,C_RUNNING\n")
    assert picture("nm-container", "b.csv").moves_in(Tone.LIT) == {("C_NEW", "C_RUNNING")}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["app", "--path", "x"], "--path needs logs"),
        (["app", SAMPLE, "--path", "x"], "no app transition of x"),
        (["app", SAMPLE, "--view", "public"], "states of the internal view"),
        (["app", f"{SAMPLE}/nodemanager.log"], "they have those of nm-container, nm-app"),
        (["app", "missing.log"], "missing.log: no such file"),
    ],
)
def test_overlays_that_cannot_be_drawn(arguments, cause):
    result = diagram(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


MAIN_PATHS = {
    "print_job": "SPOOLED RENDERING PRINTING COLLECTED",
    "library_loan": "requested borrowed returned",
    "kiln": "empty loaded firing cooling",
    "expense_claim": "draft under review approuvé paid",
    "ferry": "moored boarding at_sea leaving cruising approaching",
    "book_release": "pitched making text typesetting proofing locked "
    "cover sketching colouring chosen printed",
    "podcast": "RECORDED ENCODING PUBLISHED",
}


@pytest.fixture
def machines(shared, monkeypatch):
    """Work in the folder of stock machines, and give the states that each must show."""
    monkeypatch.chdir(shared / "machines")
    monkeypatch.syspath_prepend(shared / "machines")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    lines = (shared / "machines" / "cases.tsv").read_text(encoding="utf-8").splitlines()
    return {row["name"]: row["states"].split(",") for row in csv.DictReader(lines, delimiter="\t")}


@pytest.mark.parametrize("name", MAIN_PATHS)
def test_a_stock_machine_is_drawn(machines, name):
    drawn = picture("--chart", f"{name}:machine")
    tones = [(texts(box)[0], box.get("data-tone")) for box in drawn.states.values()]
    assert set(machines[name]) <= {label for label, _ in tones}
    assert " ".join(label for label, tone in tones if tone == "main") == MAIN_PATHS[name]
    assert "to_" not in drawn.text


def test_a_derived_charts_log_may_come_first():
    assert "3 times" in picture("--chart", HELD, SAMPLE).label("NEW", "NEW_SAVING")


def test_a_markup_file_is_drawn(tmp_path):
    rows = "states: [shut, ajar]\ninitial: shut\ntransitions: [[push, shut, ajar]]\n"
    (tmp_path / "door.yaml").write_text(rows)
    assert "push" in picture("--chart", "door.yaml").label("shut", "ajar")
