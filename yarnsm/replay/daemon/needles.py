"""Finding the few lines that hold any of many needles.

`bytes.find` would take a pass over the log for each needle, and a plain alternation is slower
still. But `re` skips quickly to a single leading byte. So needles that share a rare byte are
searched for together: from that byte to the needle's end, and then by a look back at the whole.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

_RARE = b"fITq'DNRSCxkvgm"
"""Bytes that are rare in logs and common in needles, the best first."""


class Needles:
    def __init__(self, needles: Iterable[bytes]) -> None:
        branches = defaultdict(list)
        for needle in needles:
            anchor = bytes([next((byte for byte in _RARE if byte in needle), needle[0])])
            rest = needle.partition(anchor)[2]
            branches[anchor].append(b"%b(?<=%b)" % (re.escape(rest), re.escape(needle)))
        self._patterns = [
            re.compile(b"%b(?:%b).*+" % (re.escape(anchor), b"|".join(alternatives)))
            for anchor, alternatives in branches.items()
        ]

    def lines(self, chunk: bytes) -> Iterable[tuple[int, int]]:
        """The start and end of each line that has a needle, in order. A NUL breaks a line too."""
        text = chunk.replace(b"\0", b"\n")
        hits = chain.from_iterable(pattern.finditer(text) for pattern in self._patterns)
        ends = sorted(set(map(re.Match.end, hits)))
        return ((text.rfind(b"\n", 0, end) + 1, end) for end in ends)
