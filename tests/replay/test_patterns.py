"""Patterns mean the same on every supported Python, and take linear time."""

import ast
import re
import time
from pathlib import Path

import pytest

import yarnsm
from yarnsm.replay._parse.daemon.builders import _SUMMARY_FIELD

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


@pytest.mark.parametrize("piece", ["a", ",", ",a", "\\,", "a\\"])
def test_a_long_summary_field_is_read_whole_and_soon(piece):
    value = piece * 200_000 + "."
    start = time.process_time()
    fields = _SUMMARY_FIELD.findall(f"name={value},user=b\\")
    assert time.process_time() - start < 2
    assert fields == [("name", value), ("user", "b")]
