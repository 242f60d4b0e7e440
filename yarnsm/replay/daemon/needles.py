"""Finding the few lines that hold any of many needles.

`bytes.find` would take a pass over the log for each needle, and a plain alternation is slower
still. But `re` skips quickly to a single leading byte. So needles that share a rare byte are
searched for together: from that byte to the needle's end, and then by a look back at the whole.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain

_RARE = b"fITq'DNRSCxkvgm"
"""Bytes that are rare in logs and common in needles, the best first."""


class Needles:
    def __init__(self, needles: Iterable[bytes]) -> None:
        groups = defaultdict(list)
        for needle in needles:
            groups[bytes([next((b for b in _RARE if b in needle), needle[0])])].append(needle)
        self._searches = [_search(anchor, group) for anchor, group in groups.items()]

    def lines(self, chunk: bytes) -> Iterable[tuple[int, int]]:
        """The start and end of each line that has a needle, in order. A NUL breaks a line too."""
        text = chunk.replace(b"\0", b"\n")
        hits = chain.from_iterable(search(text) for search in self._searches)
        ends = sorted(set(map(re.Match.end, hits)))
        return ((text.rfind(b"\n", 0, end) + 1, end) for end in ends)


def _search(anchor: bytes, group: list[bytes]) -> Callable[[bytes], Iterable[re.Match[bytes]]]:
    """Finds the group's needles. Each match runs to the end of its line."""
    branches = (b"%b(?<=%b)" % (re.escape(n.partition(anchor)[2]), re.escape(n)) for n in group)
    pattern = re.compile(b"%b(?:%b).*+" % (re.escape(anchor), b"|".join(branches)))
    if len(group) > 1:
        return pattern.finditer
    # For a lone needle `bytes` has the quicker search, and most chunks don't have it.
    return lambda text: pattern.finditer(text) if group[0] in text else ()
