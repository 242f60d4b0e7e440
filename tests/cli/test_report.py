import json
from importlib import resources

import pytest
from click.testing import CliRunner

from tests.replay.logs import APP, log, running_app, summary
from yarnsm import wire
from yarnsm.cli import main
from yarnsm.replay import replay

SAMPLE = resources.files("yarnsm") / "sample"


@pytest.fixture(scope="module")
def failed():
    return next(app.id for app in replay(SAMPLE).applications if app.state == "FAILED")


@pytest.fixture
def master(failed):
    return failed.replace("application", "container") + "_01_000001"


def run(*arguments, input=None):
    arguments = ["report", *map(str, arguments)]
    return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)


def test_a_memory_kill(shared):
    result = run("application_1588267263836_0001", shared / "logs" / "2.10.0-memory-kills")
    assert (result.exit_code, result.stderr) == (0, "")
    for line in ["State : FAILED", "User : root", "Queue : default", "exitCode: -103"]:
        assert f"{line}\n" in result.stdout


def test_json_leaves_out_what_is_unset(failed):
    printed = json.loads(run(failed, SAMPLE, "--format", "json").stdout)
    assert (printed["application_id"], printed["user"]) == (failed, "alice")
    assert "progress" not in printed


def test_proto_is_the_bare_message(failed):
    written = run(failed, SAMPLE, "--format", "proto").stdout_bytes
    message = wire.ApplicationReportProto.FromString(written)
    assert (message.name, message.HasField("progress")) == ("daily-report", False)
    assert message.SerializeToString() == written


def test_a_container_shows_its_exit_status_either_way(master):
    for flags, title in [([], "Container Report"), (["--status"], "Container Status")]:
        result = run(master, SAMPLE, *flags)
        assert (result.stdout.startswith(title), result.stderr) == (True, "")
        assert "Exit-Status : 1 (its process exited with code 1)" in result.stdout


def test_a_node_managers_log_gives_a_status_and_says_so(master):
    result = run(master, "-", "-f", "proto", input=(SAMPLE / "nodemanager.log").read_bytes())
    assert "this is a ContainerStatus" in result.stderr
    assert wire.ContainerStatusProto.FromString(result.stdout_bytes).exit_status == 1


def test_log_text_cannot_steer_the_terminal():
    lines = log(running_app(), summary("FINISHED", "SUCCEEDED", name="a\x1b]0;x\x07\u202eé"))
    assert r"Name : a\x1b]0;x\x07\u202eé" in run(APP, "-", input="\n".join(lines) + "\n").stdout


def test_doubts_go_to_standard_error():
    lines = log(running_app())
    del lines[1]
    result = run(APP, "-", "-f", "json", input="\n".join(lines) + "\n")
    assert json.loads(result.stdout)["state"] == "RUNNING"
    assert result.stderr.startswith("Warning: ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([APP], f"{APP} is not in these logs"),
        (["application_12"], "expected the form application_1700000000000_0001"),
        (["word-count"], "is not a YARN id"),
        (["localhost:1"], "did you mean localhost:"),
        (["application_"], "could be any of 3"),
        (["0002", "--status"], "only a container has a status"),
        ([APP, "--at", "noon"], "'noon' is not a time"),
        ([APP, "--at", "9" * 30], "is not a time"),
        ([APP, "--status"], "only a container has a status"),
        ([APP, "nowhere.log"], "nowhere.log: no such file"),
    ],
)
def test_bad_input(arguments, cause):
    result = run(*arguments, SAMPLE)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_unique_part_of_an_id_will_do(failed):
    for part in (failed[-4:], failed.replace("application", "job")):
        assert run(part, SAMPLE).stdout == run(failed, SAMPLE).stdout != ""
    assert "Node-Id : localhost:" in run("localhost", SAMPLE).stdout


def test_the_wrong_daemons_log_gets_a_hint(failed):
    assert "needs the ResourceManager's" in run(failed, SAMPLE / "nodemanager.log").stderr
