import json
import re
from pathlib import Path

import pytest

from tests.replay.logs import APP, ATTEMPT, CONTAINER, log, moves, running_app, summary
from yarnsm.replay._options import Options
from yarnsm.replay._output.page import content, lanes, page_of
from yarnsm.replay._run import read_logs


def data_of(*parts):
    Path("log").write_text("".join(f"{line}\n" for line in log(*parts)))
    with read_logs(["log"], Options()) as logs:
        html = page_of(logs, logs.result())
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def renumbered(lines, number):
    return [line.replace("_0001", f"_{number:04}") for line in lines]


def test_containers_follow_their_attempt():
    second = [line.replace("_000001", "_000002") for line in moves("attempt", "NEW SUBMITTED")]
    lives = [second, moves("nm-container", "NEW DONE"), moves("container", "NEW ALLOCATED")]
    [row] = data_of(running_app(), *lives, moves("attempt", "NEW SUBMITTED"))["applications"]
    assert [(lane["id"], lane["machine"]) for lane in row["lanes"]] == [
        (APP, "app"),
        (ATTEMPT, "attempt"),
        (CONTAINER, "container"),
        (CONTAINER, "nm-container"),
        (f"{ATTEMPT[:-1]}2", "attempt"),
    ]


def test_finished_is_not_success():
    ending = moves("app", "RUNNING FINISHED") + summary("FINISHED", "FAILED")
    assert data_of(running_app(), ending)["outcomes"] == {"FAILED": 1}


def test_a_name_cannot_end_the_data():
    name = "</script><!--<script>"
    assert (
        data_of(running_app(), summary("FAILED", "FAILED", name))["applications"][0]["name"] == name
    )


def test_what_is_left_out_of_a_jobs_page_is_jobs(monkeypatch):
    monkeypatch.setattr(content, "MOST_APPLICATIONS", 2)
    monkeypatch.setattr(content, "MOST_TIMELINES", 0)
    with read_logs([Path(__file__).parents[2] / "jobs/formats/events-2.jsonl"], Options()) as logs:
        omissions = content.describe(logs, logs.result())["omissions"]
    said = [omission.partition(";")[0] for omission in omissions]
    assert said == ["4 of 6 jobs", "The timelines of 2 jobs"]


def test_failures_are_the_last_to_be_left_out(monkeypatch):
    monkeypatch.setattr(content, "MOST_APPLICATIONS", 1)
    failed = running_app() + moves("app", "RUNNING FINAL_SAVING FAILED")
    data = data_of(renumbered(running_app(), 2), failed)
    assert [row["id"] for row in data["applications"]] == [APP]
    assert data["outcomes"] == {"FAILED": 1, "RUNNING": 1}
    assert data["omissions"][0].startswith("1 of 2 applications")


@pytest.mark.parametrize(
    ("module", "limit", "value", "said"),
    [
        (lanes, "MOST_STEPS", 3, "steps from 1 timelines"),
        (content, "MOST_FINDINGS", 0, "1 of 1 findings"),
        (content, "MOST_INPUTS", 0, "1 of 1 files"),
        (content, "MOST_ARCS", 1, "rarest"),
        (lanes, "MOST_CONTAINERS", 0, "containers, attempts or steps"),
        (content, "MOST_TIMELINES", 0, "The timelines of 1 applications"),
    ],
)
def test_each_limit_is_owned_up_to(monkeypatch, module, limit, value, said):
    lines = running_app() + moves("container", "NEW ALLOCATED COMPLETED")
    assert data_of(lines)["omissions"] == []
    monkeypatch.setattr(module, limit, value)
    [omission] = data_of(lines)["omissions"]
    assert said in omission


def test_applications_share_the_containers_and_keep_their_masters(monkeypatch):
    monkeypatch.setattr(lanes, "MOST_CONTAINERS_IN_ALL", 6)
    [step] = moves("container", "NEW ALLOCATED")
    lines = running_app() + [step.replace("_000002", f"_{n:06}") for n in range(9, 0, -1)]
    for row in data_of(*(renumbered(lines, number) for number in (1, 2, 3)))["applications"]:
        shown = [lane["id"][-1] for lane in row["lanes"] if lane["machine"] == "container"]
        assert (shown, row["partial"]) == (["1", "2", "3"], True)
