import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from yarnsm.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def yarnsm(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_it_prints_outcomes_waits_and_utilisation():
    result = yarnsm("simulate", "--seed", "3", "--apps", "4", "--nodes", "2", "--faults", "none")
    assert result.exit_code == 0
    assert "applications        4 SUCCEEDED\n" in result.output
    assert re.search(r"wait for a task +median \d", result.output)
    assert re.search(r"utilisation +\d+% of memory-mb", result.output)
    assert "never reached" not in result.output


@pytest.mark.parametrize("arguments", [["--coverage"], ["--runs", "2"]])
def test_it_lists_the_rows_that_it_never_reached(arguments):
    assert "never reached       app NEW -> " in yarnsm("simulate", *arguments).output


def test_a_broken_invariant_exits_with_1_and_shows_the_seed():
    scheduler = "tests.simulation.schedulers:Starving"
    result = yarnsm("simulate", "--seed", "5", "--runs", "9", "--scheduler", scheduler)
    assert result.exit_code == 1
    assert "seed 5 breaks the invariant: every application ends" in result.output
    assert "Shrunk to 1 job" in result.output


def test_an_invariant_comes_from_the_current_folder(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("house_rules.py").write_text(
        "def quiet(cluster):\n    assert not cluster.apps, 'a\\x1b'\n"
    )
    result = yarnsm("simulate", "--invariant", "house_rules:quiet")
    assert result.exit_code == 1
    assert "invariant: quiet\n  a\\x1b\n" in result.output


@pytest.mark.parametrize(("scheduler", "apps"), [("Greedy", "20"), ("Leaky", "2")])
def test_the_same_arguments_give_the_same_bytes_in_any_process(scheduler, apps):
    def run(hash_seed):
        command = [sys.executable, "-m", "yarnsm", "simulate", "--seed", "1", "--apps", apps]
        command += ["--scheduler", f"tests.simulation.schedulers:{scheduler}", "--log", "run.jsonl"]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(ROOT)}
        done = subprocess.run(command, env=environment, capture_output=True)
        return done.returncode, done.stdout, Path("run.jsonl").read_bytes()

    first = run("1")
    assert first[0] == (scheduler == "Leaky")
    assert run("2") == first


def test_the_other_commands_read_its_log():
    yarnsm("simulate", "--faults", "none", "--log", "run.jsonl")
    assert "6 FINISHED (SUCCEEDED)" in yarnsm("replay", "run.jsonl").output
    for command in ("explain", "report"):
        result = yarnsm(command, "application_1700000000000_0001", "run.jsonl")
        assert result.exit_code == 0
        assert "SUCCEEDED" in result.output


def test_a_workload_comes_from_a_log():
    yarnsm("demo")
    log = "yarnsm-demo/resourcemanager.log"
    result = yarnsm("simulate", "--workload", log, "--faults", "none", "--heartbeat", "500")
    assert "applications        3 SUCCEEDED\n" in result.output


@pytest.mark.parametrize("workload", ["yarnsm-demo/resourcemanager.log", "yarnsm-demo"])
def test_the_log_does_not_overwrite_the_workload(workload):
    yarnsm("demo")
    log = Path("yarnsm-demo/resourcemanager.log")
    before = log.read_bytes()
    assert yarnsm("simulate", "--workload", workload, "--log", str(log)).exit_code == 2
    assert log.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--faults quake", "no fault is named 'quake'"),
        ("--apps 0", "apps must be from 1"),
        ("--scheduler nowhere:Fair", "can't load nowhere:Fair"),
        ("--scheduler os:sep", "give a scheduler's class"),
        ("--runs 2 --log run.jsonl", "a log holds one run"),
        ("--log no/such/folder", "there is no folder"),
        ("--workload missing.log", "missing.log"),
        ("--workload -", "<stdin>: it is empty"),
    ],
)
def test_bad_input_exits_with_2(arguments, words):
    result = yarnsm("simulate", *arguments.split())
    assert result.exit_code == 2
    assert words in result.output
