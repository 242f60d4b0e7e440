"""Write docs/images/page.png, from the page of the package's sample logs.

Usage: python scripts/screenshot_page.py

It needs the `browser` extra, and Chromium on the PATH.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import yarnsm
from yarnsm.replay._options import Options
from yarnsm.replay._output import page
from yarnsm.replay._run import read_logs

TARGET = Path(__file__).parents[1] / "docs" / "images" / "page.png"
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        yield browser
        browser.close()


def page_of(*paths: str | Path) -> str:
    with read_logs(paths, Options()) as logs:
        return page.page_of(logs, logs.result())


if __name__ == "__main__":
    if shutil.which("chromium") is None:
        sys.exit("chromium is not on the PATH")
    with chdir(Path(yarnsm.__file__).parent):
        html = page_of("sample")
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 1280, "height": 900})
        tab.set_content(html)
        bottom = tab.locator(".path").evaluate("path => path.getBoundingClientRect().bottom")
        area = {"x": 0, "y": 0, "width": 1280, "height": bottom}
        tab.screenshot(path=TARGET, full_page=True, clip=area)
