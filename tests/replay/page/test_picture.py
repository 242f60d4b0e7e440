"""The script that takes the manual's picture of the page."""

import struct


def test_the_picture_reaches_below_the_main_failure(browser, tmp_path):
    from scripts.screenshot_page import WIDTH, take_picture

    take_picture(browser, target := tmp_path / "page.png")
    width, height = struct.unpack(">II", target.read_bytes()[16:24])
    assert width == WIDTH
    assert 500 < height < 1000
