"""No output replaces an input or a file of another kind, and none is left half written."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path

import pytest
from click.testing import CliRunner

from yarnsm.cli import main

posix = pytest.mark.skipif(os.name != "posix", reason="needs a shell, links and modes")
SIMULATE = "simulate --apps 1 --faults none -j 1"


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logs").mkdir()
    sample = resources.files("yarnsm") / "sample"
    shutil.copyfile(sample / "resourcemanager.log", "rm.log")
    shutil.copyfile(sample / "nodemanager.log", "nm.log")
    with tarfile.open("logs/all.tgz", "w:gz") as tar:
        tar.add("rm.log")


def run(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def shell(line):
    command = ["sh", "-c", line.replace("yarnsm", '"$0" -B -m yarnsm'), sys.executable]
    return subprocess.run(command, capture_output=True, text=True)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(arguments, why, run=run):
    before = contents()
    assert why in run(arguments).stderr
    assert contents() == before


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ("diagram app rm.log -o rm.log", "one of the inputs"),
        ("replay logs --csv logs/all.tgz", "one of the inputs"),
        ("replay *.log --jsonl rm.log", "one of the inputs"),
        ("replay --html nm.log rm.log", "not an HTML page"),
        ("replay --csv nm.log rm.log", "not a CSV export"),
        ("replay --jsonl nm.log rm.log", "not a JSON Lines export"),
        ("diagram app -o nm.log", "not a diagram"),
        (f"{SIMULATE} --log nm.log", "not an event log"),
    ],
)
def test_a_log_is_not_replaced(arguments, why):
    assert_refused(arguments, why)


@posix
@pytest.mark.parametrize("source", ["t.csv", "logs", "hard", "- < t.csv", "file://$PWD/t.csv"])
def test_an_export_that_is_read_again_is_an_input(source):
    run("replay rm.log --csv t.csv")
    Path("logs/soft").symlink_to("../t.csv")
    Path("hard").hardlink_to("t.csv")
    assert_refused(f"yarnsm replay --csv t.csv {source}", "one of the inputs", shell)


def test_a_workload_is_an_input():
    run(f"{SIMULATE} --log logs/run.jsonl")
    assert_refused(f"{SIMULATE} --workload logs --log logs/run.jsonl", "one of the inputs")


def test_a_chart_is_an_input():
    markup = {"initial": "a", "states": ["a", "b"], "transitions": [["go", "a", "b"]]}
    Path("chart.json").write_text(json.dumps(markup))
    assert_refused("diagram --chart chart.json -o chart.json", "one of the inputs")


@pytest.mark.parametrize(
    "arguments",
    [
        "replay logs --html logs/out --csv t.csv --jsonl t.jsonl",
        "replay logs --user nobody --csv logs/out",
        *(f"diagram app logs -f {f} -o logs/out" for f in ("svg", "png", "mermaid", "dot")),
        *(f"diagram app -f {f} -o logs/out" for f in ("plantuml", "json")),
        f"{SIMULATE} --log logs/out",
    ],
)
def test_an_earlier_output_is_replaced(arguments):
    assert run(arguments).exit_code == 0
    first = Path("logs/out").read_bytes()
    Path("logs/out").write_bytes(first + b"\n")
    assert run(arguments).exit_code == 0
    assert not Path("logs/out").read_bytes().endswith(first[-20:] + b"\n")


@posix
@pytest.mark.parametrize("command", ["replay rm.log --html", "diagram app -o", f"{SIMULATE} --log"])
def test_a_failed_write_leaves_the_old_file(command):
    run(f"{command} out")
    assert_refused(f"ulimit -f 1; yarnsm {command} out", "Error: out: File too large", shell)


@posix
def test_links_and_modes_stay():
    Path("link.svg").symlink_to("logs/app.svg")
    assert shell("umask 027; yarnsm diagram app -o link.svg").returncode == 0
    assert Path("logs/app.svg").stat().st_mode & 0o777 == 0o640
    Path("logs/app.svg").chmod(0o664)
    run("diagram node -o link.svg")
    assert "RMNode" in Path("logs/app.svg").read_text()
    assert Path("logs/app.svg").stat().st_mode & 0o777 == 0o664


@posix
def test_a_named_pipe_is_written_to():
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(Path("pipe").read_text)
        run("replay rm.log --csv pipe")
    assert read.result().startswith("time,machine,")


@posix
def test_dev_stdout_adds_to_what_the_shell_opened():
    Path("notes").write_text("mine\n")
    shell("yarnsm diagram app -f dot -o /dev/stdout >> notes")
    assert Path("notes").read_text().startswith("mine\ndigraph")
