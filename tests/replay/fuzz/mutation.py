"""Damage that leaves enough of a text's shape to get past its parser's first checks."""

import re

_TOKEN = re.compile(rb'"[^"\n]*"|-?\w+|\W', re.DOTALL)
_AWKWARD = (
    *rb'null true [] {} [[]] {"a":1} "" "\ud800" "\u001b" -1 0 0.5 1e999 NaN " , ; \ ('.split(),
    *(b"\n", b"\r", b"\t", b"\0", b"\x1b[", b"\xff", "²٣İ".encode(), b"9" * 30, b"9" * 5000),
)


def mutate(data, random):
    for _ in range(random.randint(1, 3)):
        parts = data.splitlines(keepends=True) if random.random() < 0.25 else _TOKEN.findall(data)
        parts = parts or [b""]
        place = random.randrange(len(parts))
        instead = [b"", random.choice(parts), random.choice(_AWKWARD), random.randbytes(1)]
        parts[place] = random.choice([*instead, parts[place] + random.choice(instead)])
        data = b"".join(parts)
    return data
