"""What can be told of an application when the logs hold none of its transitions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from yarnsm.replay.cases import Case
from yarnsm.replay.causes.attempts import diagnostics_of
from yarnsm.replay.causes.reasons import recognised
from yarnsm.replay.causes.story import Story
from yarnsm.replay.causes.table.applications import KILLS, REJECTIONS
from yarnsm.replay.causes.waiting import told_reason
from yarnsm.replay.ids import ATTEMPT, CONTAINER
from yarnsm.replay.result import Application

_PARTS = re.compile(f"{ATTEMPT}|{CONTAINER}")


def hearsay(story: Story) -> Application:
    said = diagnostics_of(story)
    text = " ".join(detail.text for detail in said)
    saving = story.detail(story.id, "saving")
    if saving and saving.get("state") in ("FAILED", "KILLED"):
        state = saving.get("state")
    elif (
        story.detail(story.id, "killed") or " was killed by user" in text or recognised(KILLS, said)
    ):
        state = "KILLED"
    elif (
        "Failing the application" in "".join(d.get("diagnostics") or "" for d in said)
        or re.search(r" failed (?:\d+ times|due)", text)
        or story.detail(story.id, "audited", "refused")
        or recognised(REJECTIONS, said)
    ):
        state = "FAILED"
    else:
        state = "ACCEPTED" if told_reason(story) else None
    return Application(story.id, state, None)


def mentioned(cases: Iterable[Case]) -> Iterator[str]:
    """The attempts and containers that only some diagnostics name."""
    for case in cases:
        for detail in case.details:
            yield from _PARTS.findall(detail.get("diagnostics") or "")
