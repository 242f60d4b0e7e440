"""The page of a plain job's log, and of a user's own machine."""

import re

import pytest
from transitions import Machine

from tests.replay.page.looking import JOBS, follow, listed, lit_states, texts, written
from yarnsm.replay import replay

pytestmark = pytest.mark.slow


def steps(tab):
    return texts(tab, ".steps .move:not(th)")


@pytest.fixture
def visit_doors(visit):
    arcs = [["open", "shut", "ajar"], ["close", "ajar", "shut"]]
    door = Machine(
        states=["shut", "ajar"], transitions=arcs, initial="shut", auto_transitions=False
    )
    return lambda *rows, fragment="#id=front": visit(
        written(rows), charts=[door], fragment=fragment
    )


def test_a_jobs_log_is_shown_in_the_words_of_a_job(visit):
    tab = visit(JOBS)
    assert {"nightly/ü 1", "fails"} < set(listed(tab))
    said = tab.inner_text("body")
    follow(tab, "#applications a:text-is('fails')")
    assert "each exited with code 7" in tab.inner_text(".cause")
    assert texts(tab, ".lane") == ["Job"]
    assert lit_states(tab) == {"NEW", "ACCEPTED", "RUNNING", "FAILED"}
    said += tab.inner_text("body").replace(tab.inner_text(".evidence"), "")
    assert not re.search("application|attempt|container", said, re.IGNORECASE)


def test_transitions_are_counted_as_the_command_counts_them(visit):
    tab = visit(JOBS)
    assert f"{sum(replay(JOBS).transitions.values())} transitions checked" in texts(tab, ".figure")
    assert texts(tab, "#transitions h2, nav [href='#at=transitions']") == ["Steps", "Steps"]
    assert texts(tab, "#transitions .tally") == ["21"]


def test_a_jobs_steps_are_told_without_on(visit):
    tab = visit(JOBS)
    assert texts(tab, "#transitions tbody .small")[:2] == ["start", "submit"]
    follow(tab, "#applications a:text-is('fails')")
    assert texts(tab, ".steps tbody .small")[:2] == ["submitted", "run 1 started on w1"]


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
    tab = visit_doors("id,event", "front,open", "front,open", fragment="")
    tiles = ["1 entity", "1 transition checked", "1 error found", "0 warnings found"]
    assert texts(tab, ".figure") == tiles
    assert texts(tab, "#applications th") == ["Id", "State", "Cause"]
    follow(tab, "#findings a")
    assert lit_states(tab) == {"shut", "ajar"}
    assert tab.locator(".legend").count() == 0


def test_steps_have_columns_for_times_only_if_the_log_has_times(visit_doors):
    assert texts(visit_doors("id,event", "front,open"), ".steps th") == ["Move", "Line"]
    tab = visit_doors(
        "id,event,time", "front,open,2024-03-01 10:00", "front,close,2024-03-01 11:00"
    )
    assert texts(tab, ".steps th") == ["Time", "Move", "Stayed", "Line"]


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
