"""The page as it opens."""

import csv
from datetime import datetime
from pathlib import Path

import pytest

import yarnsm
from tests.replay.logs import APP, NODE, banner, log, moves, record, running_app, summary
from tests.replay.page.looking import (
    FAILED,
    KILLED,
    MASTER,
    SAMPLE,
    follow,
    listed,
    lost_node,
    placed,
    renumbered,
    texts,
    written,
)
from yarnsm.replay import replay
from yarnsm.replay._selection import Selection

pytestmark = pytest.mark.slow

HOSTILE = "</script></title><img src=x onerror=console.log(1)><!--${x}$data"


def test_it_leads_with_the_main_failure_and_not_with_a_kill(visit):
    tab = visit(SAMPLE)
    assert texts(tab, "main > :first-child .headline") == ["missing-file: 1 application"]
    assert texts(tab, "#lead .examples a") == [FAILED]
    assert texts(tab, "#failures .examples a") == [KILLED]
    tiles = ["3 applications", "1 application failed", "1 application killed"]
    assert texts(tab, ".figure")[:3] == tiles
    assert tab.locator(".notice").count() == 0


def test_applications_and_nodes_are_counted_apart(visit):
    tab = visit(written(lost_node(placed(MASTER))))
    assert texts(tab, ".headline") == ["node-lost: 1 application and 1 node"]


def test_a_count_leads_to_what_it_counts(visit, shared):
    tab = visit(shared / "logs/2.8.5-bad-disks")
    follow(tab, ".headline a:text-is('9 applications')")
    assert texts(tab, "#applications [data-title=Cause]") == ["no-usable-node"] * 9
    follow(tab, ".figure:has-text('killed')")
    assert texts(tab, "#applications .badge") == ["KILLED"] * 4


@pytest.mark.parametrize(
    ("more", "headline"),
    [
        ([], "These logs show no failure"),
        (moves("app", "RUNNING NEW"), "illegal-transition"),
        (
            [record("ResourceManager", "Error in dispatcher thread", "FATAL")],
            "A ResourceManager logged a fatal error",
        ),
    ],
)
def test_with_no_failure_it_leads_with_the_gravest_thing(visit, more, headline):
    assert texts(visit(written(log(banner(), running_app(), more))), ".headline") == [headline]


def test_a_node_managers_log_alone_has_causes(visit, shared):
    tab = visit(shared / "logs/2.8.5-bad-disks/yarn-alice-nodemanager-H6.log")
    assert texts(tab, ".headline") == ["bad-disks: 1 node"]
    assert "disk-full" in tab.inner_text("#failures")
    assert "Outages" not in texts(tab, "#nodes th")
    tab.locator("#applications").get_by_label("Cause").select_option("virtual-memory")
    follow(tab, "#applications tbody a")
    assert "virtual memory limit" in tab.inner_text(".verdict")
    assert "running beyond virtual memory limits" in tab.inner_text(".cause .evidence")


def test_filters_are_named_and_what_they_choose_has_its_timeline(visit):
    selection = Selection(ids=("_0002",), since=datetime(2020, 1, 2))
    tab = visit(SAMPLE / "nodemanager.log", selection=selection)
    typed = "--id _0002 --since '2020-01-02 00:00:00'"
    assert typed in tab.title()
    assert listed(tab) == [FAILED]
    follow(tab, "#applications tbody a")
    assert texts(tab, "#filters code") == [typed]
    assert texts(tab, ".lane .name") == ["AM container 1.1", "AM container 2.1"]


def test_filters_that_choose_nothing(visit):
    tab = visit(SAMPLE, selection=Selection(users=("nobody",)))
    assert texts(tab, ".headline") == ["No failure passes the filters"]
    assert "None that the filters select" in tab.inner_text("#applications")


def test_the_title_names_the_logs_and_their_end(visit):
    title = visit(written(log(running_app()), "rm.log")).title()
    assert title == "rm.log, up to 2024-03-01 10:00 · yarnsm"


def test_the_clusters_health(visit, shared):
    folder = shared / "logs/2.8.5-bad-disks"
    tab = visit(folder)
    assert "62 starts, 43 stops, no failovers, no fatal errors" in tab.inner_text("#daemons")
    tab.get_by_label("Event").select_option("stop")
    assert texts(tab, "#daemons tbody tr")[0].startswith("2019-11-14 19:08:35 stop")
    assert texts(tab, "#hosts tbody tr") == ["H6 9 6 22"]
    usage = "24 6 < 0.01 < 0.01 5 min 46 s 1 h 9 min"
    assert texts(tab, ":is(#users, #queues) tbody tr") == [f"alice {usage}", f"default {usage}"]
    assert texts(tab, "#slowest a") == [each.id for each in replay(folder).slowest]


def test_a_queue_leads_to_its_applications(visit):
    tab = visit(SAMPLE)
    follow(tab, "#queues tbody a")
    assert (tab.get_by_label("Queue", exact=True).input_value(), len(listed(tab))) == ("default", 3)


def test_a_host_that_fails_more_than_its_share_is_named(visit):
    others = [moves("node", "NEW RUNNING")[0].replace(NODE, f"good{n}:1") for n in range(9)]
    flapping = moves("node", "NEW RUNNING" + " UNHEALTHY RUNNING" * 5)
    tab = visit(written(log(others, flapping)))
    assert "1 suspect host" in texts(tab, ".figure")
    assert texts(tab, "#hosts tr:has(.badge) a") == ["worker-1.example.com"]
    follow(tab, "#hosts tr:has(.badge) a")
    assert texts(tab, "#nodes tbody a") == [NODE]
    assert "None" in tab.inner_text("#applications")


def test_an_application_that_is_only_reported(visit):
    tab = visit(written(log(summary("FAILED", "FAILED"))))
    assert texts(tab, ".figure") == ["1 application", "1 application failed"]
    assert texts(tab, "nav a") == ["Applications", "Users", "Findings", "Files"]
    follow(tab, "#applications tbody a")
    assert "none of its transitions" in tab.inner_text("#story")
    assert "The application failed" in tab.inner_text(".verdict")


def test_diagrams_are_weighted(visit):
    tab = visit(SAMPLE)
    tab.locator("#transitions").get_by_role("button", name="attempt").click()
    arrow = "#transitions [data-source=NEW][data-target={}]"
    assert "4 times" in tab.text_content(arrow.format("SUBMITTED"))
    assert tab.locator(arrow.format("FINAL_SAVING")).count() == 0
    tab.get_by_label("Whole chart").check()
    assert tab.locator(arrow.format("FINAL_SAVING")).count() == 1


@pytest.mark.parametrize(("width", "scheme"), [(360, "light"), (360, "dark"), (800, "light")])
def test_a_narrow_window_loses_no_column(visit, width, scheme):
    tab = visit(SAMPLE, scheme=scheme)
    cells = "td:not(:empty):visible"
    wide = texts(tab, cells)
    tab.set_viewport_size({"width": width, "height": 900})
    tab.wait_for_selector("#applications .stacked")
    assert texts(tab, cells) == wide
    rights = tab.locator(cells).evaluate_all("all => all.map(c => c.getBoundingClientRect().right)")
    assert max(*rights, tab.evaluate("document.documentElement.scrollWidth")) <= width
    red = tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")


@pytest.mark.parametrize("width", [1280, 360])
def test_a_long_id_leaves_room_for_the_other_columns(visit, width):
    id = "long/" * 40
    with yarnsm.Jobs(log="events.jsonl") as jobs:
        jobs.submit(id)
    tab = visit("events.jsonl", width=width)
    last = tab.locator("#applications tbody td:visible").last.bounding_box()
    assert last["x"] + last["width"] <= width
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert listed(tab) == [id]


def test_log_text_stays_text(visit):
    rm = written(log(running_app(), summary("FAILED", "FAILED", name=f"{HOSTILE}\u202e")))
    with Path("<b>.csv").open("w", newline="") as file:
        rows = [["id", "machine", "from", "to"], [HOSTILE, "app", "NEW", "NEW_SAVING"]]
        csv.writer(file).writerows([*rows, [HOSTILE, "app", "NEW_SAVING", HOSTILE]])
    tab = visit(rm, "<b>.csv", selection=Selection(ids=(APP, HOSTILE)))
    assert rf"{HOSTILE}\u202e" in tab.inner_text("#applications")
    assert HOSTILE in tab.title()
    assert tab.locator("img, h1 b, main td b").count() == 0
    follow(tab, "#findings a")
    assert texts(tab, "#story h2") == [HOSTILE]
    assert "in order" in tab.inner_text(".timeline")
    assert tab.locator("img, main b").count() == 0


def test_the_last_of_very_many_applications_has_its_timeline(visit):
    lines = [renumbered(moves("app", "ACCEPTED RUNNING"), n)[0][2:] for n in range(1, 12_051)]
    tab = visit(written(lines))
    assert tab.locator("*").count() < 1000
    assert tab.locator(".notice").count() == 0
    tab.get_by_label("Search applications").fill("_12050")
    follow(tab, "#applications tbody a")
    assert texts(tab, ".steps td.move") == ["ACCEPTED → RUNNING"]
