"""Why an application waited. The evidence is often the state of other entities."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from yarnsm.replay.causes.nodes import leaving
from yarnsm.replay.causes.reasons import UNKNOWN, Reason, plainly, recognised
from yarnsm.replay.causes.story import Story, coincide, notices, time_of
from yarnsm.replay.causes.table.applications import AM_LIMIT, NO_NODE, UNREGISTERED, WAITS
from yarnsm.replay.records import History, Transition, Uptime
from yarnsm.replay.times import is_before, parse_time

_SAVING = ("NEW_SAVING", "FINAL_SAVING", "ALLOCATED_SAVING", "LAUNCHED_UNMANAGED_SAVING")
_STORE = (
    "The store writes one record at a time, so one slow write holds up all. Check ZooKeeper or "
    "HDFS, and the size of what is being stored (jute.maxbuffer)."
)
_ASK = "Its diagnostics say what it waits for: yarn application -status {app}"


def why_waiting(story: Story, life: History, since: Transition, until: datetime | None) -> Reason:
    """Why an application or attempt was still, at `until`, where the step `since` had put it."""
    if since.target in _SAVING:
        errors = [n for n in notices(life, "store") if coincide(n, since, 600)]
        because = "the state store had not confirmed a write"
        quote = f' ("{errors[0].text}")' if errors else ""
        return Reason("state-store", because + quote, _STORE, (since, *errors[:2]))
    if since.target in ("ALLOCATED", "LAUNCHED"):
        return _starting(story, since)
    if since.machine == "attempt" and since.target == "SCHEDULED":
        return _unscheduled(story, life, since, until).shown_by(since)
    if reason := told_reason(story):
        return reason.shown_by(since)
    if since.target == "SUBMITTED":
        advice = "Look for a long event queue in its log, or a slow renewal of delegation tokens."
        return Reason(UNKNOWN, "the scheduler had not answered", advice, (since,))
    return Reason(UNKNOWN, "of something that is not in these logs", _ASK, (since,))


def told_reason(story: Story) -> Reason | None:
    """The scheduler's own words, which only a DEBUG log or a client's output has."""
    ids = [story.id, *story.ids("appattempt_")]
    said = [detail for id in ids for detail in story.diagnosed(id, "held")]
    return recognised(WAITS, sorted(said, key=lambda detail: detail.line)[-1:])


def _starting(story: Story, since: Transition) -> Reason:
    if since.target == "ALLOCATED":
        advice = "Check that the ResourceManager can reach the NodeManager."
        return Reason("am-launch", "the launch of its AM got no answer", advice, (since,))
    for id in story.ids("container_"):
        if (life := story.life("nm-container", id)) and life.state == "LOCALIZING":
            advice = "Look for large files, or a slow file system, in that NodeManager's log."
            because = "its AM container was still fetching its files"
            return Reason("localisation", because, advice, (since, life.steps[-1]))
    return plainly(UNREGISTERED, since)


def _unscheduled(story: Story, life: History, since: Transition, until: datetime | None) -> Reason:
    uptime = life.uptime or Uptime()
    usable = list(islice((s for s in _nodes_at(uptime, until) if s.target == "RUNNING"), 3))
    if uptime.start and not usable:
        return _no_node(story, uptime, list({s.id: s for s in _nodes_at(uptime, until)}.values()))
    if reason := told_reason(story) or _not_activated(story, life, since, until):
        return reason
    sizes = [story.of_node(step.id).detail(step.id, "registered") for step in usable]
    offers = dict.fromkeys(f"<{size.get('capability')}>" for size in sizes if size)
    where = f" on nodes of {' or '.join(offers)}" if offers else ""
    because = f"the scheduler had found no room for its AM{where}, and these logs don't say why"
    advice = f"Compare the AM's size with the nodes' and with its queue's limits. {_ASK}"
    return Reason(UNKNOWN, because, advice, tuple(sizes))


def _no_node(story: Story, uptime: Uptime, nodes: list[Transition]) -> Reason:
    reason = plainly(NO_NODE)
    unusable = [step for step in nodes if step.target not in ("NEW", "DECOMMISSIONING")]
    if not unusable:
        none = "all were being decommissioned" if nodes else "no NodeManager had registered"
        return reason.within("", f": {none}").shown_by(uptime.start, *nodes[:1])
    last = max(unusable, key=lambda step: step.line)
    others = f" (one of {len(nodes)})" if len(nodes) > 1 else ""
    root = leaving(story.of_node(last.id), last).within(f"{last.id}{others} ")
    return reason.due_to(root, ". Node ")._replace(kind=reason.kind)


def _not_activated(
    story: Story, life: History, since: Transition, until: datetime | None
) -> Reason | None:
    """The Capacity Scheduler logs each activation, and holds back for want of AM room or nodes."""
    accepted = story.detail(story.id, "accepted")
    pending = next((d for d in story.details(story.id, "pending") if d.get("count") != "0"), None)
    if not (pending or (accepted and not accepted.get("fair"))):
        return None
    for activated in story.details(story.id, "activated"):
        time = parse_time(activated.stamp)
        current = coincide(activated, since) or is_before(since.stamp, activated.stamp)
        if current and not (time and until and time > until):
            return None
    if pending and pending.get("active") == "0":  # the limit always lets one application run
        return plainly(NO_NODE, pending).within("", ", to judge by its idle queue")
    refusals = [notice for notice in notices(life, "am-limit") if coincide(notice, since)]
    return plainly(AM_LIMIT, pending or accepted, *refusals[:1]).within(
        "", ", so it was never activated"
    )


def _nodes_at(uptime: Uptime, time: datetime | None) -> Iterator[Transition]:
    """The step that each life of a node had last taken by then."""
    for life in uptime.nodes:
        taken = (step for step in reversed(life.steps) if time is None or time_of(step) <= time)
        yield from islice(taken, 1)
