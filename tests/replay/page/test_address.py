"""What the reader chooses is in the address."""

import pytest

from tests.replay.page.looking import (
    FAILED,
    KILLED,
    SAMPLE,
    SUCCEEDED,
    follow,
    listed,
    settled,
    texts,
    written,
)

pytestmark = pytest.mark.slow

SECOND_MASTER = "container_1798199853633_0002_02_000001"


def copied(tab):
    other = tab.context.new_page()
    other.goto(tab.url)
    return settled(other)


def back(tab):
    tab.go_back()
    return settled(tab)


def test_a_copy_and_back_keep_search_filter_and_order(visit):
    tab = visit(SAMPLE)
    assert listed(tab) == [FAILED, KILLED, SUCCEEDED]
    for _ in range(2):
        tab.locator("#applications").get_by_role("button", name="Name").click()
    assert listed(tab) == listed(copied(tab)) == [SUCCEEDED, KILLED, FAILED]
    tab.get_by_label("Search applications").press_sequentially("ALICE w")
    tab.get_by_label("Outcome").select_option("KILLED")
    other = copied(tab)
    assert listed(tab) == listed(other) == [KILLED]
    assert other.get_by_label("Search applications").input_value() == "ALICE w"
    assert other.get_by_label("Outcome").input_value() == "KILLED"
    follow(tab, "#applications tbody a")
    assert texts(tab, "#story h2") == [KILLED]
    assert listed(back(tab)) == [KILLED]
    assert back(tab).get_by_label("Outcome").input_value() == ""
    assert back(tab).get_by_label("Search applications").input_value() == ""
    assert listed(tab) == [SUCCEEDED, KILLED, FAILED]


@pytest.mark.parametrize("way_back", [".back a", "nav a:text('Applications')"])
def test_the_way_back_to_the_overview_keeps_its_choices(visit, way_back):
    tab = visit(SAMPLE)
    tab.get_by_label("Outcome").select_option("FAILED")
    follow(tab, "#applications tbody .badge")
    assert texts(tab, "#story h2") == [FAILED]
    follow(tab, way_back)
    assert listed(tab) == [FAILED]


def test_back_returns_to_the_same_page_of_a_table_and_the_same_place(visit, shared):
    tab = visit(shared / "logs/2.8.5-bad-disks")
    follow(tab, "#nodes button:text('Next')")
    before = texts(tab, "#nodes tbody a"), tab.evaluate("scrollY")
    follow(tab, "#nodes tbody a")
    assert tab.evaluate("scrollY") == 0
    assert (texts(back(tab), "#nodes tbody a"), tab.evaluate("scrollY")) == before


def test_a_copy_keeps_the_lane_and_the_diagram(visit):
    tab = visit(SAMPLE)
    tab.locator("#transitions").get_by_role("button", name="attempt").click()
    tab.get_by_label("Whole chart").check()
    assert copied(tab).inner_html("#transitions") == tab.inner_html("#transitions")
    follow(tab, "#lead .examples a")
    tab.get_by_text("on its node").last.click()
    assert copied(tab).inner_text(".steps") == tab.inner_text(".steps")
    assert SECOND_MASTER in tab.inner_text(".steps h3")


@pytest.mark.parametrize("id", ["application_1_0009", "container_1_0009_01_000001", "%E0%A4%A"])
def test_an_unknown_id_is_said_to_be_unknown(visit, id):
    tab = visit(SAMPLE, fragment=f"#id={id}")
    assert "has nothing with the id" in tab.inner_text("#unknown")
    assert tab.locator("#story").count() == 0


def test_an_unknown_container_of_a_known_application_is_owned_up_to(visit):
    tab = visit(SAMPLE, fragment=f"#id={SECOND_MASTER[:-1]}9")
    assert "Its application is shown instead" in tab.inner_text("#unknown")
    assert texts(tab, "#story h2") == [FAILED]


def test_nonsense_in_the_address_does_no_harm(visit):
    tab = visit(SAMPLE, fragment="#applications.page=99&applications.sort=x&transitions.machine=x")
    assert len(listed(tab)) == 3
    tab = visit(SAMPLE, fragment="#applications.user=nobody")
    assert "Nothing matches" in tab.inner_text("#applications")
    assert tab.get_by_label("User", exact=True).input_value() == "nobody"


@pytest.mark.parametrize("fragment", ["a+b%20%26c", "a%2Bb%20%26c"])
def test_an_id_may_have_the_signs_of_an_address(visit, fragment):
    tab = visit(written(["id,from,to", "a+b &c,NEW,NEW_SAVING"]), fragment=f"#id={fragment}")
    assert texts(tab, "#story h2") == ["a+b &c"]


@pytest.mark.parametrize("id", [SECOND_MASTER, "appattempt_1798199853633_0002_000002"])
def test_search_takes_the_id_of_a_part_and_opens_its_lane(visit, id):
    tab = visit(SAMPLE)
    tab.get_by_label("Search applications").fill(id)
    assert listed(tab) == [FAILED]
    follow(tab, "#applications tbody a")
    assert id in tab.get_attribute(".lane[aria-pressed=true]", "title")
    assert tab.title().startswith(f"{id} · resourcemanager.log")
