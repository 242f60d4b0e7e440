"""Write docs/images/page.png, from the page of the package's sample logs.

Usage: python scripts/screenshot_page.py

It needs the `browser` extra, and Chromium on the PATH.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from playwright.sync_api import Browser, FloatRect, sync_playwright

import yarnsm
from yarnsm.replay._options import Options
from yarnsm.replay._output import page
from yarnsm.replay._run import read_logs

TARGET = Path(__file__).parents[1] / "docs" / "images" / "page.png"
WIDTH = 1280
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


def take_picture(browser: Browser, target: Path) -> None:
    """Picture the sample's page, down to the end of its table of applications."""
    with chdir(Path(yarnsm.__file__).parent), read_logs(["sample"], Options()) as logs:
        html = page.page_of(logs, logs.result())
    tab = browser.new_page(viewport={"width": WIDTH, "height": 900})
    tab.set_content(html)
    bottom = tab.locator("#applications").evaluate("card => card.getBoundingClientRect().bottom")
    area: FloatRect = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 12}
    tab.screenshot(path=target, full_page=True, clip=area)
    tab.close()


if __name__ == "__main__":
    if shutil.which("chromium") is None:
        sys.exit("chromium is not on the PATH")
    with chromium() as browser:
        take_picture(browser, TARGET)
