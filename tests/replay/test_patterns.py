"""Patterns mean the same on every supported Python, and take linear time."""

import ast
import re
from pathlib import Path

import pytest

import yarnsm
from yarnsm.replay import replay

# Before 3.11.5, a possessive repeat of more than one character can end in the wrong place. What
# comes before the start of a string, or fills a placeholder, may be such a group.
POSSESSIVE_GROUP = re.compile(r"(?:(?<!\\)(?:\\\\)*\)|^|%[bs])(?:[*+?]|\{\d*,?\d*\})\+")


def possessive_groups(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            text = node.value if isinstance(node.value, str) else node.value.decode("latin-1")
            if POSSESSIVE_GROUP.search(text):
                yield text


@pytest.mark.parametrize(
    ("source", "unsafe"),
    [
        (r'r"(?:a|b(?!c))*+"', True),
        (r'rb"(ab){1,3}+"', True),
        (r'r"(a\\)?+"', True),
        (r'rf"{GROUP}++"', True),
        (r'b"%b*+" % group', True),
        (r'r"(\w++) [ab]{1,3}+ \)*+ (ab)+"', False),
    ],
)
def test_a_possessive_group_is_told_from_a_possessive_character(source, unsafe):
    assert any(possessive_groups(source)) == unsafe


def test_no_pattern_has_a_possessive_group():
    files = Path(yarnsm.__file__).parent.rglob("*.py")
    sources = (file for file in files if not file.stem.endswith("_pb2"))
    assert [(f.name, text) for f in sources for text in possessive_groups(f.read_bytes())] == []


@pytest.mark.parametrize(
    ("piece", "means"),
    [("a", "a"), (",", ","), (",a", ",a"), ("\\,b=", ",b="), ("\\\\", "\\"), ("\\\\n", "\\n")],
)
def test_a_long_summary_field_is_read_whole(piece, means, tmp_path):
    line = f"appId=application_1_0001,name={piece * 200_000},user=b,state=FAILED\n"
    (tmp_path / "rm.log").write_text(f"application_1_0001 State change from NEW to FAILED\n{line}")
    (application,) = replay(tmp_path / "rm.log").applications
    assert (application.name, application.user) == (means * 200_000, "b")
