"""A PNG has its text, also on a machine with no fonts and no other programs."""

import re

import pytest
import resvg_py

from yarnsm import YarnsmError
from yarnsm.diagrams import png, render, svg


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch):
    paint = resvg_py.svg_to_bytes
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(
        resvg_py,
        "svg_to_bytes",
        lambda picture, **options: paint(picture, **options | {"skip_system_fonts": True}),
    )


@pytest.mark.parametrize(
    ("pattern", "instead"),
    [(">KILL<", "><"), (">NEW<", "><"), (' font-weight="bold"', "")],
    ids=["events", "states", "bold"],
)
def test_text_is_painted(monkeypatch, pattern, instead):
    whole, write = render("container", "png"), svg.write
    assert render("container", "png") == whole
    monkeypatch.setattr(svg, "write", lambda drawing: re.sub(pattern, instead, write(drawing)))
    assert render("container", "png") != whole


def test_a_missing_font_is_an_error(monkeypatch):
    monkeypatch.setattr(png, "_FONT_FILE", "gone.ttf")
    with pytest.raises(YarnsmError, match="reinstall fontpkg-arimo"):
        render("container", "png")
