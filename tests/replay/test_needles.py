"""The quick searches, against the slow and obvious ones."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from yarnsm.replay.daemon.details import BRIEF
from yarnsm.replay.daemon.further import FURTHER
from yarnsm.replay.daemon.messages import MESSAGES
from yarnsm.replay.daemon.needles import Needles

NEEDLES = [b"of", b"off", b"f(f", b"oT", b"oo"]


@settings(derandomize=True, deadline=None)
@given(st.text("ofT(\n\0\r", max_size=40).map(str.encode))
def test_every_line_with_a_needle_is_found(chunk):
    lines = re.finditer(rb"[^\n\0]+", chunk)
    spans = [line.span() for line in lines if any(needle in line[0] for needle in NEEDLES)]
    assert list(Needles(NEEDLES).lines(chunk)) == spans


def test_no_message_tells_one_digit_from_another():
    """Or a line's shape would not be enough to know its form."""
    for message in (*MESSAGES, *BRIEF, *FURTHER):
        pattern = re.sub(r"\{[\d,]+\}|0-9", "", message.pattern.pattern)
        assert not re.search(r"\d", message.needle + pattern), message
