import json
from importlib import resources
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.replay.logs import APP, CONTAINER, log, moves, running_app, said
from yarnsm.cli import main

SAMPLE = str(resources.files("yarnsm") / "sample")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, input=None):
    return CliRunner().invoke(main, ["explain", *arguments], input=input, catch_exceptions=False)


def test_the_cause_comes_first_then_its_proof_and_the_timeline():
    result = run("0002", SAMPLE)
    title, _, cause, *rest = result.output.splitlines()
    assert (result.exit_code, title[-13:]) == (0, "_0002: FAILED")
    assert "Input path does not exist" in cause
    assert [line for line in rest if line[:1].isalpha()] == ["Evidence", "Next", "Timeline"]
    assert any("nm-container 2.1" in line and "nodemanager.log:" in line for line in rest)


def test_json():
    printed = json.loads(run("0003", SAMPLE, "--json").stdout)
    assert (printed["state"], printed["cause"]["kind"]) == ("KILLED", "killed")
    assert list(printed["cause"]["evidence"][0]) == ["file", "line", "text"]
    step = ["time", "machine", "id", "source", "target", "event", "seconds", "file", "line"]
    assert list(printed["timeline"][0]) == step
    assert json.loads(run("0001", SAMPLE, "--json").stdout)["cause"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["0002"], "name some logs after the id"),
        ([SAMPLE], "name an id before the logs"),
        (["0009", SAMPLE], "don't mention 0009"),
        (["0002", "missing.log"], "missing.log"),
        (["0002", SAMPLE, "--stuck-after", "soon"], "such as 90s"),
    ],
)
def test_bad_usage(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_paste_cannot_steer_the_terminal():
    Path("paste").write_text(f"Application {APP} failed 1 times due to \x1b]0;x\x07 Error.\n")
    output = run(APP, "paste").output
    assert r"\x1b]0;x\x07" in output
    assert "\x1b" not in output


def test_a_long_timeline_says_what_it_leaves_out():
    one = moves("container", "NEW ALLOCATED ACQUIRED RELEASED")
    many = [line.replace("000002", f"{n:06}") for n in range(2, 52) for line in one]
    failing = said(f"Exit code from container {CONTAINER} is : 9")
    Path("log").write_text("\n".join([*log(running_app(), many, failing), ""]))
    short, whole = run(APP, "log").output, run(APP, "log", "--all").output
    assert (short.count("RELEASED"), whole.count("RELEASED")) == (1, 50)
    assert "147 more steps of its containers; see --all" in short
