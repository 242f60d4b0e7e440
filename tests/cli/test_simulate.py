import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.site_files import write_site_file
from yarnsm.cli import main

pytestmark = pytest.mark.slow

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


@pytest.fixture
def files():
    keys = {"root.queues": "a,b", "root.a.capacity": 50, "root.b.capacity": 50}
    keys |= {"user-limit-factor": 2, "root.a.colour": "red"}
    write_site_file("queues.xml", {f"yarn.scheduler.capacity.{k}": v for k, v in keys.items()})
    write_site_file("off.xml", {"yarn.nm.liveness-monitor.expiry-interval-ms": 1})
    write_site_file("on.xml", {"yarn.resourcemanager.scheduler.monitor.enable": "true"})
    entries = [{"num.nodes": 1}] + [
        {"job.start.ms": at, "job.queue.name": q, "job.tasks": [{"duration.ms": ms, "count": n}]}
        for at, q, ms, n in ((0, "a", 90_000, 9), (15_000, "b", 1000, 1))
    ]
    Path("trace.json").write_text("\n".join(map(json.dumps, entries)))
    return "simulate", "--workload", "trace.json", "--queues", "queues.xml"


def test_it_reports_by_queue_and_warns_once(files):
    result = yarnsm(*files, "--plot", "shares.svg")
    assert result.exit_code == 0
    assert "faults              none\n" in result.stdout
    assert re.search(r"\nroot\.a +1 of 1 .* 100% +50% +0 +\d+%\n", result.stdout)
    assert result.stderr.count("root.a.colour has no effect") == 1
    assert ">root.b</text>" in Path("shares.svg").read_text()
    assert yarnsm(*files, "--plot", "shares.svg").exit_code == 0


def test_a_warning_is_shown_once_by_a_real_process_with_many_runs(files):
    command = [sys.executable, "-m", "yarnsm", *files, "--runs", "2"]
    assert subprocess.run(command, capture_output=True).stderr.count(b"has no effect") == 1


def test_it_compares_two_sites_in_text_and_json(files):
    arguments = *files, "--compare", "queues.xml", "--site", "off.xml", "--site", "on.xml"
    text = yarnsm(*arguments)
    assert re.match(r" +queues.xml \+ off.xml +queues.xml \+ on.xml\n", text.stdout)
    assert text.stderr.count("has no effect") == 1
    results = json.loads(yarnsm(*arguments, "--json").stdout)["results"]
    assert [each["queues"]["root.a"]["preemptions"] for each in results.values()] == [0, 2]


def test_a_site_gives_settings_to_any_scheduler(files):
    write_site_file("site.xml", {"yarn.scheduler.minimum-allocation-mb": 2048})
    result = yarnsm(*files[:3], "--site", "site.xml", "--faults", "none", "--apps", "1", "--json")
    assert json.loads(result.stdout)["task_wait"]["longest"] > 180_000


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--plot queues.xml", "one of the inputs"),
        ("--plot trace.json", "one of the inputs"),
        ("--compare missing.xml", "missing.xml"),
        ("--compare queues.xml", "with itself"),
        ("--compare on.xml --log run.jsonl", "a log holds one run"),
        ("--site on.xml --site off.xml", "give one --site"),
        ("--scheduler yarnsm.hosting:FifoScheduler", "give --scheduler or --queues"),
    ],
)
def test_bad_input_about_queues_exits_with_2(files, arguments, words):
    result = yarnsm(*files, *arguments.split())
    assert result.exit_code == 2
    assert words in result.output


def test_a_bad_configuration_is_refused_with_its_key(shared):
    bad = shared / "config/capacity-scheduler/validation-fail.xml"
    result = yarnsm("simulate", "--queues", str(bad))
    assert result.exit_code == 2
    assert "root.default.ordering-policy must be" in result.output
