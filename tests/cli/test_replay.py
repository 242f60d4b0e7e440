import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.replay.logs import APP, banner, log, moves, running_app
from yarnsm.cli import main

LEGAL = "\n".join(log(running_app())) + "\n"
ILLEGAL = "\n".join(log(running_app(), moves("app", "RUNNING NEW"))) + "\n"
CUT_OFF = "\n".join(log(running_app(), banner())) + "\n"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(text, *arguments):
    Path("rm.log").write_text(text)
    return CliRunner().invoke(main, ["replay", "rm.log", *arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    ("text", "arguments", "status"),
    [
        (LEGAL, ["--strict"], 0),
        (ILLEGAL, [], 1),
        (CUT_OFF, [], 0),
        (CUT_OFF, ["--strict"], 1),
        ("hello\n", [], 2),
        (LEGAL, ["missing.log"], 2),
        (LEGAL, ["--hadoop", "new"], 2),
        (LEGAL, ["--jobs", "0"], 2),
    ],
)
def test_exit_status(text, arguments, status):
    assert run(text, *arguments).exit_code == status


def test_a_summary_comes_before_the_findings():
    first, *_, last = run(ILLEGAL).output.splitlines()
    assert first == "Checked 5 transitions in 1 file: 1 error, no warnings."
    assert last.startswith(f"rm.log:5: error: {APP}: RUNNING to NEW is illegal; RUNNING can go to")


def test_json():
    printed = json.loads(run(CUT_OFF, "--json").stdout)
    assert printed["findings"][0].pop("message").startswith(f"{APP} was RUNNING")
    cause = printed["applications"][0].pop("cause")
    assert list(cause) == ["kind", "summary", "evidence", "advice"]
    assert cause["evidence"][1] == {"file": "rm.log", "line": 7, "text": "Starting ResourceManager"}
    place = {"file": "rm.log", "line": 7, "time": "2024-03-01T10:00:00.004"}
    assert printed == {
        "transitions": {"app": 4}
        | dict.fromkeys(["attempt", "container", "node", "nm-container", "nm-app"], 0),
        "findings": [{"kind": "cut-off", "severity": "warning", "id": APP, **place}],
        "applications": [
            {"id": APP, "state": "RUNNING", "start_time": "2024-03-01T10:00:00.000"}
            | dict.fromkeys(["final_status", "user", "queue", "name", "finish_time"])
        ],
        "inputs": [{"file": "rm.log", "checked_against": ["any Hadoop release"], "skipped": None}],
        "failures": [{"kind": "rm-restart", "ids": [APP], "example": cause}],
        "stuck": [],
        "delays": [
            {"stage": "accepted", "count": 1} | dict.fromkeys(["p50", "p90", "p99", "max"], 0.002)
        ],
    }


def test_log_text_cannot_steer_the_terminal():
    output = run("id,from,to\n\x1b]0;[red]x\x07,FINISHED,NEW\n", "--machine", "app").output
    assert r"error: \x1b]0;[red]x\x07: FINISHED to NEW" in output


def test_nor_can_a_file_name_in_an_error():
    Path("\x1b]0;x").write_text("hello\n")
    output = CliRunner().invoke(main, ["replay", "."]).output
    assert r"\x1b]0;x: it has no YARN transition" in output


@pytest.mark.parametrize("data", [ILLEGAL.encode(), gzip.compress(ILLEGAL.encode())])
def test_standard_input(data):
    result = CliRunner().invoke(main, ["replay", "-"], input=data)
    assert (result.exit_code, result.output.count("<stdin>:5: error")) == (1, 1)


@pytest.mark.parametrize("text", [ILLEGAL, f"Title\nid,from,to\n\n\n{APP},RUNNING,NEW\n"])
def test_on_a_pipe_a_finding_appears_before_the_end(text):
    command = [sys.executable, "-m", "yarnsm", "replay", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        for line in text.splitlines(keepends=True):
            print(line, end="", file=process.stdin, flush=True)
        assert process.stdout.readline().startswith("<stdin>:5: error")
        process.stdin.close()
        assert "1 error" in process.stdout.read()
    assert process.returncode == 1


def test_daemon_logs_need_no_engine():
    Path("rm.log").write_text(LEGAL)
    code = (
        "import sys, yarnsm.cli.replay, yarnsm.replay; yarnsm.replay.replay('rm.log');"
        "print({'yarnsm.engine', 'yarnsm.lifecycles'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
