import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="needs the browser extra")
    if shutil.which("chromium") is None:
        pytest.skip("needs chromium on the PATH")
    from scripts.screenshot_page import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Open the page of some logs. It may raise no error and fetch nothing."""
    from scripts.screenshot_page import page_of

    file, complaints = tmp_path / "page.html", []
    context = browser.new_context(offline=True)

    def visit(*paths, fragment="", width=1280, scheme="light"):
        file.write_text(page_of(*paths), encoding="utf-8")
        tab = context.new_page()
        tab.set_viewport_size({"width": width, "height": 900})
        tab.emulate_media(color_scheme=scheme)
        tab.on("pageerror", complaints.append)
        tab.on("console", complaints.append)
        tab.on("request", lambda asked: asked.is_navigation_request() or complaints.append(asked))
        tab.goto(file.as_uri() + fragment)
        return tab

    yield visit
    context.close()
    assert complaints == []
