import shutil

import pytest

from tests.replay.page.looking import settled
from yarnsm.replay._options import Options
from yarnsm.replay._output.page import page_of
from yarnsm.replay._run import read_logs


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="needs Playwright: make .venv/has-browser")
    if shutil.which("chromium") is None:
        pytest.skip("needs Chromium: apt install chromium")
    from scripts.screenshot_page import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Open the page of some logs. It may raise no error and fetch nothing."""
    file, complaints = tmp_path / "page.html", []
    context = browser.new_context(offline=True)

    def visit(*paths, fragment="", width=1280, scheme="light", **options):
        with read_logs(paths, Options(**options)) as logs:
            file.write_text(page_of(logs, logs.result()), encoding="utf-8")
        tab = context.new_page()
        tab.set_viewport_size({"width": width, "height": 900})
        tab.emulate_media(color_scheme=scheme)
        tab.on("pageerror", complaints.append)
        tab.on("console", complaints.append)
        tab.on("request", lambda asked: asked.is_navigation_request() or complaints.append(asked))
        tab.goto(file.as_uri() + fragment)
        return settled(tab)

    yield visit
    context.close()
    assert complaints == []
