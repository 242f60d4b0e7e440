"""Commands that answer the same question give the same answer."""

import json

import pytest
from click.testing import CliRunner

from tests.lengths import FULL
from tests.replay.logs import APP, FOLDERS, banner, log, moves, running_app, summary
from yarnsm.cli import main

WITH_APPLICATIONS = [folder for folder in FOLDERS if folder != "2.2.0-lost-node"]
LATER = "2030-01-01 00:00:00"


def run(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def causes(path):
    """Return each application's cause, once `replay` and `explain` have agreed on it."""
    applications = run("replay", "--json", path)["applications"]
    for listed in applications[:: 1 if FULL else 4]:
        explained = run("explain", "--json", listed["id"], path)
        for name in ("id", "state", "final_status", "cause"):
            assert explained[name] == listed[name]
    return {each["id"]: each["cause"] for each in applications}


@pytest.mark.parametrize("folder", WITH_APPLICATIONS)
def test_replay_and_explain_give_one_cause(shared, folder):
    expected = json.loads((shared / "logs/expected.json").read_text())[folder]["outcomes"]
    found = causes(shared / "logs" / folder)
    succeeded = {id: status == "SUCCEEDED" for id, (_, status) in expected.items()}
    assert {id: found[id] is None for id in expected} == succeeded != {}


def test_replay_and_explain_both_see_a_limit_on_running_applications(shared):
    (cause,) = causes(shared / "pastes/rm-parallel-limit.log").values()
    assert cause["kind"] == "app-limit"
    assert [proof["line"] for proof in cause["evidence"] if "parallel limit" in proof["text"]] == [
        6
    ]


def report_at_the_end(id, path, end=LATER):
    report = run("report", "-f", "json", id, path)
    assert run("report", "-f", "json", "--at", end, id, path) == report
    return report


@pytest.mark.parametrize(
    ("lines", "state"),
    [
        (log(running_app()), "RUNNING"),
        (log(running_app(), moves("app", "RUNNING FINAL_SAVING")), "RUNNING"),
        (log(moves("node", "NEW RUNNING"), summary("FAILED", "FAILED")), "FAILED"),
        (log(running_app(), banner(), summary("KILLED", "KILLED")), "KILLED"),
        (["time,id,state", f"2024-03-01 10:00:00,{APP},RUNNING"], "RUNNING"),
        (["time,id,event", f"2024-03-01 10:00:00,{APP},START"], "NEW_SAVING"),
    ],
    ids=["live", "saving", "summary alone", "ended in a restart", "lone state", "lone event"],
)
def test_a_report_is_that_at_the_last_line_and_has_replays_state(tmp_path, lines, state):
    (path := tmp_path / "log").write_text("\n".join(lines) + "\n")
    assert report_at_the_end(APP, path, lines[-1].partition(f",{APP}")[0][:23])["state"] == state
    assert [each["state"] for each in run("replay", "--json", path)["applications"]] == [state]


@pytest.mark.parametrize("folder", WITH_APPLICATIONS)
def test_a_real_report_is_that_at_the_end(shared, folder):
    path = shared / "logs" / folder
    applications = run("replay", "--json", path)["applications"]
    for (state, _), id in {(a["state"], a["final_status"]): a["id"] for a in applications}.items():
        assert report_at_the_end(id, path)["state"] == state
    steps = run("explain", "--json", id, path)["timeline"]
    for part in {step["machine"]: step["id"] for step in steps}.values():
        assert report_at_the_end(part, path)["state"]
