import base64
import json
import re
import zlib
from urllib.parse import urlsplit

import pytest

from tests.hosting.rm.rig import SMALL, Master, Rig
from tests.replay.page.conftest import browser  # noqa: F401
from tests.replay.page.looking import follow, listed, lit_states, settled, texts
from tests.server.http.serving import QUEUES, Busy
from yarnsm.hosting import CapacityScheduler, FifoScheduler, MemoryStore

MARKUP = "</script><img src=x onerror=alert(1)>$title\u202e"


@pytest.fixture
def visit(browser):  # noqa: F811
    """Open a server's page. It may raise no error, and fetch only from that server."""
    context, complaints = browser.new_context(), []

    def visit(site, path, width=1280):
        def check(route):
            if route.request.url.startswith(f"{site.url}/"):
                return route.continue_()
            complaints.append(route.request.url)
            return route.abort()

        tab = context.new_page()
        tab.set_viewport_size({"width": width, "height": 900})
        for event in ("pageerror", "console", "dialog"):
            tab.on(event, lambda what: complaints.append(str(what)))
        tab.route("**/*", check)
        tab.goto(site.url + path)
        return settled(tab)

    yield visit
    context.close()
    assert complaints == []


def test_the_overview_leads_to_a_cause(site, busy, visit):
    tab = visit(site, "/?user.name=bob")
    assert texts(tab, ".figure")[:4] == ["1 running", "1 waiting", "1 failed", "2 of 16 GB used"]
    assert texts(tab, "#queues tbody tr")[2] == "root.etl RUNNING 40% 100% 31.3% 2 2 2 3"
    assert "disk is full" in texts(tab, "#nodes tbody tr")[1]
    assert listed(tab) == [*map(str, (busy.waiting, busy.running, busy.failed, busy.succeeded))]
    follow(tab, ".figure.bad")
    assert listed(tab) == [str(busy.failed)]
    with tab.expect_navigation(url=f"{site.url}/cluster/app/{busy.failed}?user.name=bob"):
        tab.click("#applications tbody a")
    assert texts(settled(tab), ".cause h3 code") == ["physical-memory"]
    assert texts(tab, ".lane .name") == ["Application", "Attempt 1", "AM container 1.1"]
    assert "failed 1 times" in texts(tab, ".cause > samp")[0]
    assert {"NEW", "RUNNING", "FAILED"} <= lit_states(tab)
    follow(tab, ".lane.of-container")
    assert lit_states(tab) == {"NEW", "ALLOCATED", "ACQUIRED", "RUNNING", "COMPLETED"}


def test_a_tracking_url_opens_the_story(site, busy, visit):
    for id in (busy.succeeded, busy.running):
        tab = visit(site, urlsplit(busy.rm.report(id).tracking_url).path)
        assert texts(tab, ".cause p") == ["The ResourceManager knows no cause of failure."]
    assert tab.get_attribute(".facts a[href^=http]", "href") == "http://worker1:4040/"
    assert "Progress 25%" in texts(tab, ".facts div")
    assert texts(tab, ".lane .name")[2:] == ["AM container 1.1", "Container 1.2"]


def test_a_lost_node_and_a_wait_are_causes(serve, visit):
    busy = Busy()
    busy.clock.advance(300_000)
    busy.master.allocate()
    busy.clock.advance(301_000)
    busy.rm.tick()
    site = serve(busy.rm)
    [verdict] = texts(visit(site, f"/cluster/app/{busy.running}"), ".verdict")
    assert "worker1:8041" in verdict
    [verdict] = texts(visit(site, f"/cluster/app/{busy.waiting}"), ".verdict")
    assert verdict.startswith("The application waited in ACCEPTED for at least 10 min")


def test_a_cause_speaks_of_no_logs(serve):
    busy = Busy()
    busy.clock.advance(300_000)
    busy.master.allocate()
    busy.clock.advance(301_000)
    page = serve(busy.rm).send(f"/cluster/app/{busy.running}").text
    [block] = json.loads(re.search(r'"stories":(\[.*?\])', page)[1])
    story = zlib.decompress(base64.b64decode(block), wbits=47).decode()
    assert "The ResourceManager's records don't say why it fell silent" in story
    assert "hese logs" not in story


@pytest.mark.parametrize(
    "url", ["HTTPS://a/b", "javascript:alert(1)//http://a", "data:text/html,x", "//a", ""]
)
def test_only_a_web_address_is_a_link(serve, url):
    rm = Rig().rm
    master = Master(rm, rm.submit("odd", unmanaged_am=True), tracking_url=url)
    page = serve(rm).send(f"/proxy/{master.app_id}/any/path")
    assert (page.status, '"url":' in page.text) == (200, url.startswith("HTTPS"))


def test_users_text_stays_text(serve, visit):
    busy = Busy(scheduler=FifoScheduler(["default", "etl", MARKUP]))
    id = busy.start(
        MARKUP, MARKUP, queue=MARKUP, max_app_attempts=1, tracking_url='http://a/"><img>'
    )
    busy.end(busy.master_container, 1, MARKUP)
    site = serve(busy.rm)
    for path in ("/cluster", f"/cluster/app/{id}"):
        tab = visit(site, path)
        assert tab.locator("img").count() == 0
        assert MARKUP.replace("\u202e", r"\u202e") in tab.inner_text("main")


def test_a_phone_needs_no_scrolling_sideways(site, busy, visit):
    for path in ("/cluster", f"/cluster/app/{busy.failed}", f"/cluster/app/{busy.running}"):
        assert visit(site, path, width=360).evaluate("document.documentElement.scrollWidth") == 360


def test_an_empty_cluster(serve, visit):
    tab = visit(serve(Rig().rm), "/")
    assert texts(tab, "#applications, #nodes") == [
        "Applications None yet.",
        "Nodes None has registered.",
    ]


def test_many_applications_are_paged_and_searched(serve, visit):
    rig = Rig()
    ids = [rig.rm.submit(f"job-{number}.", resource=SMALL) for number in range(300)]
    tab = visit(serve(rig.rm), "/")
    assert len(listed(tab)) == 20
    tab.fill("#applications input", "job-123.")
    assert listed(tab) == [str(ids[123])]


def test_a_timeline_is_bounded_and_says_so(serve, visit):
    rig = Rig()
    master = rig.master()
    master.run(rig.node(size=SMALL * 300), 250)
    tab = visit(serve(rig.rm), f"/cluster/app/{master.app_id}")
    assert tab.locator(".lane.of-container").count() == 200
    assert texts(tab, ".notice") == ["Part of this timeline was left out, to keep the page small."]


def test_applications_that_were_recovered(serve, visit):
    busy = Busy(store=(store := MemoryStore()))
    busy.rm.close()
    site = serve(Rig(store=store, clock=busy.clock, scheduler=CapacityScheduler(QUEUES)).rm)
    assert texts(visit(site, f"/proxy/{busy.failed}/"), ".cause h3 code") == ["physical-memory"]
    for id in (busy.succeeded, busy.running, busy.waiting):
        assert "NEW" in lit_states(visit(site, f"/proxy/{id}/"))
