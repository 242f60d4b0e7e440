import csv
import re
from importlib import resources
from pathlib import Path

import pytest
from transitions import Machine

import yarnsm
from tests.replay.logs import APP, log, moves, running_app, summary
from yarnsm.replay import replay

SAMPLE = resources.files("yarnsm") / "sample"
JOBS = Path(__file__).parents[2] / "jobs/formats/events-2.jsonl"
HOSTILE = "</script><img src=x onerror=console.log(1)><!--${x}$data"


def texts(tab, selector):
    return tab.locator(selector).all_inner_texts()


def listed(tab):
    return texts(tab, "#applications tbody a")


def lit_states(tab):
    return set(
        tab.locator("#application .lit[data-state]").evaluate_all(
            "boxes => boxes.map(box => box.dataset.state)"
        )
    )


def steps(tab):
    return [" ".join(move.split()) for move in texts(tab, "#application td:first-child")]


def tiles(tab):
    return [" ".join(tile.split()) for tile in texts(tab, ".figure")]


def written(lines, name="log"):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


@pytest.fixture
def visit_doors(visit):
    arcs = [["open", "shut", "ajar"], ["close", "ajar", "shut"]]
    door = Machine(
        states=["shut", "ajar"], transitions=arcs, initial="shut", auto_transitions=False
    )
    return lambda *rows: visit(written(rows), charts=[door])


def test_it_opens_on_a_failure_with_its_cause_timeline_and_path(visit):
    tab = visit(SAMPLE)
    assert texts(tab, "#summary b")[:3] == ["3", "1", "1"]
    assert "daily-report" in tab.inner_text("#application header")
    assert "Input path does not exist" in tab.inner_text(".cause")
    attempt = ["Container 1", "on its node"]
    assert texts(tab, ".lane") == ["Application", "Attempt 1", *attempt, "Attempt 2", *attempt]
    assert "FAILED" in lit_states(tab)
    assert lit_states(tab).isdisjoint({"FINISHED", "KILLING"})
    assert tab.is_hidden("#omissions")


def test_a_lane_shows_its_own_steps_and_machine(visit):
    tab = visit(SAMPLE)
    tab.get_by_text("on its node").first.click()
    assert lit_states(tab) == {"NEW", "SCHEDULED", "RUNNING", "EXITED_WITH_FAILURE", "DONE"}
    assert "nodemanager.log:" in tab.text_content("#application tbody tr")


def test_search_filter_sort_and_choose(visit):
    tab = visit(SAMPLE)
    first, second, third = listed(tab)
    tab.get_by_role("button", name="Name").click()
    assert listed(tab) == [second, third, first]
    search = tab.get_by_label("Search applications")
    search.fill("ALICE watch")
    assert listed(tab) == [third]
    search.fill("")
    tab.get_by_role("button", name="SUCCEEDED").click()
    assert listed(tab) == [first]
    tab.get_by_role("link", name=first).click()
    tab.wait_for_selector(f"#application h2:text('{first}')")
    search.fill("no such thing")
    assert "No application matches" in tab.inner_text("#applications")


def test_diagrams_are_weighted(visit):
    tab = visit(SAMPLE)
    tab.locator("#transitions").get_by_role("button", name="attempt").click()
    arrow = "#transitions [data-source=NEW][data-target={}]"
    assert "4 times" in tab.text_content(arrow.format("SUBMITTED"))
    assert tab.locator(arrow.format("FINAL_SAVING")).count() == 0
    tab.get_by_label("Whole chart").check()
    assert tab.locator(arrow.format("FINAL_SAVING")).count() == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_nothing_spills_off_a_phone(visit, scheme):
    tab = visit(SAMPLE, width=360, scheme=scheme)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    red = tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")


def test_log_text_stays_text(visit):
    rm = written(log(running_app(), summary("FAILED", "FAILED", name=f"{HOSTILE}\u202e")))
    with Path("<b>.csv").open("w", newline="") as file:
        rows = [["id", "machine", "from", "to"], [HOSTILE, "app", "NEW", "NEW_SAVING"]]
        csv.writer(file).writerows([*rows, [HOSTILE, "app", "NEW_SAVING", HOSTILE]])
    tab = visit(rm, "<b>.csv")
    assert rf"{HOSTILE}\u202e" in tab.inner_text("#applications")
    assert HOSTILE in tab.inner_text("#findings")
    tab.locator("#applications").get_by_role("link", name="</script>").click()
    tab.wait_for_selector("#application h2:has-text('onerror')")
    assert "in order" in tab.inner_text(".timeline")
    assert tab.locator("img, main td b").count() == 0


def test_a_node_managers_log_alone(visit):
    tab = visit(written(log(moves("nm-container", "NEW LOCALIZING LOCALIZED RUNNING"))))
    assert listed(tab) == [APP]
    assert lit_states(tab) == {"NEW", "LOCALIZING", "LOCALIZED", "RUNNING"}
    assert tab.locator(".stay.open").count() == 1


def test_logs_with_no_application(visit):
    tab = visit(written(log(moves("node", "NEW RUNNING LOST"))))
    assert "None" in tab.inner_text("#applications")
    assert tab.locator("#transitions [data-target=LOST]").count() == 1


def test_more_than_ten_thousand_applications(visit):
    ids = [f"application_1700000000000_{number:04}" for number in range(1, 12_051)]
    rows = written(["id,from,to", *(f"{id},ACCEPTED,RUNNING" for id in ids)])
    tab = visit(rows, fragment=f"#id={ids[-1]}")
    assert listed(tab) == ids[-10:]
    assert "The timelines of 50 applications" in tab.inner_text("#omissions")
    assert f"yarnsm explain {ids[-1]}" in tab.inner_text("#application")
    assert tab.locator("*").count() < 1000
    tab.get_by_label("Search applications").fill("_9999")
    assert listed(tab) == [ids[9998]]


def test_a_jobs_log_is_shown_in_the_words_of_a_job(visit):
    tab = visit(JOBS, fragment="#id=fails")
    assert listed(tab)[:2] == ["nightly/ü 1", "fails"]
    assert "each exited with code 7" in tab.inner_text(".cause")
    assert (texts(tab, ".lane"), lit_states(tab)) == (
        ["Job"],
        {"NEW", "ACCEPTED", "RUNNING", "FAILED"},
    )
    said = tab.inner_text("body").replace(tab.inner_text(".evidence"), "")
    assert not re.search("application|attempt|container", said, re.IGNORECASE)


@pytest.mark.parametrize("width", [1280, 360])
def test_a_long_id_leaves_room_for_the_other_columns(visit, width):
    id = "long/" * 40
    with yarnsm.Jobs(log="events.jsonl") as jobs:
        jobs.submit(id)
    tab = visit("events.jsonl", width=width)
    last = tab.locator("#applications tbody td:visible").last.bounding_box()
    assert last["x"] + last["width"] <= width
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.get_attribute("#applications tbody a", "title") == id


def test_transitions_are_counted_as_the_command_counts_them(visit):
    tab = visit(JOBS)
    assert f"{sum(replay(JOBS).transitions.values())} Transitions" in tiles(tab)
    assert texts(tab, "#transitions h2, nav [href='#transitions']") == ["Steps", "Steps"]
    assert texts(tab, "#transitions .tally") == ["21"]


def test_a_jobs_steps_are_told_without_on(visit):
    tab = visit(JOBS, fragment="#id=fails")
    assert texts(tab, "#application tbody .small")[:2] == ["submitted", "run 1 started on w1"]
    assert texts(tab, "#transitions tbody .small")[:2] == ["start", "submit"]


@pytest.mark.parametrize(
    ("id", "target", "labels"),
    [
        ("fails", "ACCEPTED", ["other exit"]),
        ("fails", "FAILED", ["other exit"]),
        ("slow", "FAILED", ["run timed out"]),
        ("nightly%2F%C3%BC%201", "ACCEPTED", ["other exit", "run lost"]),
    ],
)
def test_a_lit_arrow_names_only_what_befell_this_job(visit, id, target, labels):
    arrow = f".path .lit[data-source=RUNNING][data-target={target}]"
    shown = visit(JOBS, fragment=f"#id={id}").locator(f"{arrow} text:not([text-anchor], .other)")
    assert [text for text in shown.all_text_contents() if text] == labels


def test_an_own_machine_has_states_and_no_outcomes(visit_doors):
    tab = visit_doors("id,event", "front,open", "front,open")
    assert tiles(tab) == ["1 Entity", "1 Transition", "1 Error", "0 Warnings"]
    assert texts(tab, "#applications th") == ["Id", "State", "Cause"]
    assert tab.locator(".legend").count() == 0


def test_steps_have_columns_for_times_only_if_the_log_has_times(visit_doors):
    assert texts(visit_doors("id,event", "front,open"), "#application th") == ["Move", "Line"]
    tab = visit_doors("id,event,time", "front,open,2024-03-01 10:00:00")
    assert texts(tab, "#application th") == ["Time", "Move", "Stayed", "Line"]


def test_an_illegal_move_stands_among_the_steps(visit_doors):
    events = ["front,close", "front,open", "front,open", "back,close", "front,close"]
    assert [step.partition(";")[0] for step in steps(visit_doors("id,event", *events))] == [
        "error front: close is invalid in shut",
        "shut → ajar on open",
        "error front: open is invalid in ajar",
        "ajar → shut on close",
    ]


def test_steps_open_at_the_first_illegal_move(visit_doors):
    tab = visit_doors("id,event", *["front,open", "front,close"] * 20, "front,close")
    assert steps(tab)[-1] == "error front: close is invalid in shut; shut accepts open"
