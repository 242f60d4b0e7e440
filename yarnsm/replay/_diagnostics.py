"""Hadoop's diagnostics: up to 64 KB of text, of which a line or two matter."""

from __future__ import annotations

import re
from itertools import takewhile

_HEAD, _MIDDLE, _TAIL = 2000, 1000, 1000
_BULK = re.compile(r"\n[\s>]{0,8}?(?:at [\w$.]+[.<][^\n]*|\|- [^\n]*|\.\.\. \d+ more)")
_EXIT_STATUS = re.compile(
    r"exit ?(?:code|status)\W{1,4}?(?:is\W{1,3}?)?(-?\d{1,10})", re.IGNORECASE
)
_LEAD = re.compile(
    r"^(?:.*?(?:Diagnostics ?:|Got exception:|Stack trace:|Exception message:|exitCode=-?\d+:)"
    r"|[\s>]+|[\w./-]+\.log(?:\.\d+)?[:-](?! )|\d+(?::(?!\d\d:)|-(?!\d))"  # grep's prefixes
    r"|[\w.-]+ +\|(?: |$)"  # Docker Compose's
    r"|Diagnostic message from attempt \d* ?:|Shell error output:"
    r"|Job job_\w+ failed with state FAILED due to:"
    r"|[\d/-]{8,10} [\d:,.]{8,12} (?:ERROR|FATAL) +(?:\[[^\]]*\] )?[\w.$]+ *[:-] )"
    r"|\[\d{4}-\d\d-\d\d [\d:.]+\]|\.? ?Failing th(?:is attempt|e application)\..*"
    r"|For more detailed output.*|\s+APPID=\S+.*"
)
_BOILERPLATE = re.compile(
    r"AM Container for |Exception from container-launch|Container id:|Exit code:|Shell output:"
    r"|Container exited with|Container killed on request|Killed by external|Last \d+ bytes of"
    r"|Dump of the process|main : |log4j:WARN|SLF4J|Launch container failed|Localizer failed"
    r"|ExitCodeException\W*$|Picked up |Task Id : |^\W*$"
    r"|^[\d/-]{8,10} [\d:,.]{8,12} (?:INFO|DEBUG|WARN) (?!.*(?:Exception|Error)\b)"
)
_THROWN = re.compile(r"(?:Exception|Error)\b")
_PACKAGE = re.compile(r"\b(?:org|java|com)\.(?:[a-z0-9]+\.)+(?=[\w$]+(?:Exception|Error)\b)")
_LONGEST_QUOTE = 240


def condense(text: str) -> str:
    """Return the text without stack frames, process trees or a long middle. Lines stay put."""
    if "\n" in text:
        text = _BULK.sub(lambda bulk: "\n" * bulk[0].count("\n"), text)
    if len(text) - text.count("\n") <= _HEAD + _MIDDLE + _TAIL + 1:
        return text
    # The cuts fall anywhere, so an error's line may begin in the head or end in the tail.
    lines, room = text[_HEAD:-_TAIL].split("\n"), _MIDDLE
    for index, line in enumerate(lines):
        if lines[1:2] and (index in (0, len(lines) - 1) or "Exception" in line or "Error" in line):
            lines[index] = line[: min(room, _LONGEST_QUOTE)]
            room -= len(lines[index])
        else:
            lines[index] = ""
    return text[:_HEAD] + ("\n".join(lines) or " ") + text[-_TAIL:]


def exit_status_in(text: str) -> int | None:
    return int(found[1]) if (found := _EXIT_STATUS.search(text)) else None


def tidy(line: str) -> str:
    """Return one line without Hadoop's framing, short enough to quote in a sentence."""
    while (shorter := _LEAD.sub("", line)) != line:
        line = shorter
    line = " ".join(_PACKAGE.sub("", line).split()).rstrip(".;: ")
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}..."


def key_line(text: str) -> int | None:
    """Return the index of the first exception's root cause, else of the first plain line."""
    lines = enumerate(map(tidy, text.split("\n")))
    telling = [(index, line) for index, line in lines if not _BOILERPLATE.search(line)]
    thrown = [(index, line) for index, line in telling if _THROWN.search(line)]
    roots = list(takewhile(lambda later: later[1].startswith("Caused by: "), thrown[1:]))
    return next((index for index, _ in roots[-1:] or thrown or telling), None)
