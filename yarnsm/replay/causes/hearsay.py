"""What can be told of an application when the logs hold none of its transitions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from yarnsm.replay.cases import Case
from yarnsm.replay.causes.attempts import diagnostics_of
from yarnsm.replay.causes.reasons import UNKNOWN, Reason, deepened, ending, recognised
from yarnsm.replay.causes.story import Story
from yarnsm.replay.causes.table import OWN_LOGS, ROUTINE
from yarnsm.replay.causes.table.applications import KILLS, REJECTIONS, WAITS
from yarnsm.replay.causes.waiting import told_reason
from yarnsm.replay.ids import ATTEMPT, CONTAINER
from yarnsm.replay.records import Detail
from yarnsm.replay.result import Application, Cause

_KILLED = re.compile("killed by user")
_FAILED = re.compile(r" failed (?:\d+ times|due)|Failing the application")
_PARTS = re.compile(f"{ATTEMPT}|{CONTAINER}")


def hearsay(story: Story) -> Application:
    return Application(story.id, _state(story), None)


def _state(story: Story) -> str | None:
    saving = story.detail(story.id, "saving")
    if saving and saving.get("state") in ("FAILED", "KILLED"):
        return saving.get("state")
    said = diagnostics_of(story)
    text = "\n".join(detail.get("diagnostics") or "" for detail in said)
    if story.detail(story.id, "killed") or _KILLED.search(text) or recognised(KILLS, said):
        return "KILLED"
    if (
        story.detail(story.id, "audited", "refused")
        or _FAILED.search(text)
        or recognised(REJECTIONS, said)
    ):
        return "FAILED"
    return "ACCEPTED" if told_reason(story) else None


def unnamed_cause(said: Sequence[Detail]) -> Cause | None:
    """What some diagnostics mean, whoever's they are."""
    if wait := recognised(WAITS, said):
        reason = wait.within("an application was waiting in ACCEPTED, because ")
    else:
        unknown = Reason(UNKNOWN, "an application reported a problem", OWN_LOGS)
        reason = ending(said, None, "a container") or deepened(unknown, said)
    return None if reason.kind == ROUTINE else reason.as_cause("ID")


def mentioned(cases: Iterable[Case]) -> Iterator[str]:
    """The attempts and containers that only some diagnostics name."""
    for case in cases:
        for detail in case.details:
            yield from _PARTS.findall(detail.get("diagnostics") or "")
