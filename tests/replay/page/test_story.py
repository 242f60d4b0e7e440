"""The view of one application or node."""

import pytest

from tests.replay.logs import APP, CONTAINER, FOLDERS, NODE, banner, log, moves, running_app
from tests.replay.page.looking import (
    FAILED,
    MASTER,
    SAMPLE,
    follow,
    lit_states,
    lost_node,
    marked,
    placed,
    renumbered,
    texts,
    written,
)
from yarnsm.replay import replay

pytestmark = pytest.mark.slow


def test_an_application_has_its_cause_timeline_and_path(visit):
    tab = visit(SAMPLE, fragment=f"#id={FAILED}")
    assert "daily-report" in tab.inner_text("#story header")
    assert "Input path does not exist" in tab.inner_text(".cause")
    first, second = ([f"Attempt {n}", f"AM container {n}.1", "on its node"] for n in (1, 2))
    assert texts(tab, ".lane .name") == ["Application", *first, *second]
    assert "FAILED" in lit_states(tab)
    assert lit_states(tab).isdisjoint({"FINISHED", "KILLING"})


def test_a_lane_shows_its_own_steps_and_machine(visit):
    tab = visit(SAMPLE, fragment=f"#id={FAILED}")
    tab.get_by_text("on its node").first.click()
    assert lit_states(tab) == {"NEW", "SCHEDULED", "RUNNING", "EXITED_WITH_FAILURE", "DONE"}
    assert "nodemanager.log:" in tab.text_content(".steps tbody tr")


def test_a_timeline_names_the_masters_container_and_the_hosts(visit):
    lines = lost_node(placed(MASTER), placed(CONTAINER, "other:1"))
    tab = visit(written(lines), fragment=f"#id={APP}")
    assert texts(tab, ".lane")[2:] == [
        "AM container 1.1 worker-1.example.com",
        "Container 1.2 other",
    ]
    assert f"Last AM {MASTER} on {NODE}" in texts(tab, ".facts div")


def test_a_master_is_marked_as_failed_by_its_attempts_failure(visit, shared):
    tab = visit(shared / "logs/2.10.0-memory-kills", fragment="#id=application_1588267263836_0001")
    assert texts(tab, ".lane:has(.failed)") == [
        "AM container 1.1 datanode3",
        "AM container 2.1 datanode2",
    ]


def test_a_lost_node_tells_when_why_and_what_it_took_down(visit):
    tab = visit(written(lost_node(placed(MASTER), placed(CONTAINER, "other:1"))))
    follow(tab, f"#lead a:text-is('{NODE}')")
    assert "Last outage 2024-03-01 10:00:00" in texts(tab, ".facts div")
    assert "no heartbeat came for 10 min" in tab.inner_text(".verdict")
    assert f"Expired:{NODE} Timed out after 600 secs" in texts(tab, "samp")
    assert texts(tab, ".casualties a") == [MASTER, APP]
    assert lit_states(tab) == {"NEW", "RUNNING", "LOST"}
    follow(tab, ".casualties a")
    assert f"The container was on {NODE}, which was lost" in tab.inner_text(".steps .note")


def test_a_container_whose_node_is_not_named_is_judged_by_timing(visit):
    tab = visit(written(lost_node(placed(MASTER))), fragment=f"#id={NODE}")
    assert texts(tab, ".casualties [data-title=Role]") == ["AM", "task, judged by timing"]


def test_a_real_node_that_came_back(visit, shared):
    tab = visit(shared / "logs/2.2.0-lost-node")
    follow(tab, "#lead .examples a")
    assert "Last outage 2014-03-30 04:15:09" in texts(tab, ".facts div")
    assert "It came back" in tab.inner_text(".verdict")
    assert "No container" in tab.inner_text(".casualties")


def test_illegal_moves_are_drawn_on_the_path_of_whoever_made_them(visit):
    lines = log(running_app(), moves("app", "RUNNING NEW ODD"), renumbered(running_app(), 2))
    tab = visit(written(lines))
    follow(tab, f"#findings a:text-is('{APP}')")
    assert marked(tab, ".path .flawed", "source", "target") == {"RUNNING NEW", "NEW ODD"}
    assert "ODD" in lit_states(tab)
    assert "ODD" not in visit("log", fragment=f"#id={APP[:-1]}2").text_content(".path")


def test_a_jump_is_drawn_but_not_as_an_error(visit):
    rows = written(["id,machine,state", "etl,app,NEW_SAVING", "etl,app,RUNNING"])
    tab = visit(rows, fragment="#id=etl")
    assert "not in the chart" in tab.text_content(".path .lit[data-target=RUNNING]")
    assert tab.locator(".flawed").count() == 0


def test_each_path_is_on_the_chart_of_its_own_release(visit):
    written(log(banner("2.2.0"), running_app(), banner("3.3.6"), renumbered(running_app(), 2)))
    for number, release in ((1, "2.2.0"), (2, "3.3.6")):
        tab = visit("log", fragment=f"#id={APP[:-1]}{number}")
        assert tab.get_attribute(".path svg", "aria-label").endswith(f"in Hadoop {release}")


def test_a_move_of_another_release_does_not_bring_that_releases_chart(visit):
    lines = log(banner("3.3.6"), running_app(), moves("app", "RUNNING REMOVING"))
    tab = visit(written(lines), fragment=f"#id={APP}")
    assert tab.get_attribute(".path svg", "aria-label").endswith("in Hadoop 3.3.6")
    assert marked(tab, ".path .flawed", "source", "target") == {"RUNNING REMOVING"}


def test_no_event_is_lit_that_no_line_names(visit):
    lines = log(moves("app", "NEW NEW_SAVING", "START"), moves("app", "NEW_SAVING SUBMITTED"))
    tab = visit(written(lines), fragment=f"#id={APP}")
    assert tab.locator(".lit[data-source] text:not(.other)").all_text_contents() == ["START"]


def test_all_that_is_quoted_from_a_csv_is_in_it(visit):
    rows = ["id,machine,from,to", "etl,app,RUNNING,NEW", "etl,app,NEW,FINAL_SAVING"]
    rows.append("etl,app,FINAL_SAVING,FAILED")
    quoted = texts(visit(written(rows), fragment="#id=etl"), "samp")
    assert quoted
    assert set(quoted) < set(rows)


def test_a_state_that_was_never_left_is_an_open_bar(visit):
    lines = log(moves("nm-container", "NEW LOCALIZING LOCALIZED RUNNING"))
    tab = visit(written(lines), fragment=f"#id={APP}")
    assert lit_states(tab) == {"NEW", "LOCALIZING", "LOCALIZED", "RUNNING"}
    assert tab.locator(".stay.open").count() == 1


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_link_of_a_real_page_leads_somewhere(visit, shared, folder):
    tab = visit(shared / "logs" / folder, width=360)
    ids = {*texts(tab, "main a[href^='#id=']")}
    ids.update(each.id for each in replay(shared / "logs" / folder).applications)
    script = """async ids => {
        const main = document.querySelector("main"), faults = [];
        for (const id of ids) {
            location.hash = `id=${id}`;
            do await new Promise(done => setTimeout(done)); while (main.ariaBusy === "true");
            const isWide = document.documentElement.scrollWidth > innerWidth;
            if (isWide || main.querySelector("#unknown") || !document.title.startsWith(id)) {
                faults.push(id);
            }
        }
        return faults;
    }"""
    assert ids
    assert tab.evaluate(script, sorted(ids)) == []
