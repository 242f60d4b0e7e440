"""Why an application, an attempt, a container or a node went wrong.

`table` holds the rules, as data. The other modules follow the chain from one entity to the next:
an application to its attempts, to their AM containers, to their nodes.
"""

from yarnsm.replay.causes.applications import application_cause, application_notes
from yarnsm.replay.causes.attempts import attempt_cause, master_cause
from yarnsm.replay.causes.containers import container_cause, container_notes, failed_containers
from yarnsm.replay.causes.hearsay import hearsay, mentioned, unnamed_cause
from yarnsm.replay.causes.nodes import node_cause, node_notes
from yarnsm.replay.causes.reasons import UNKNOWN
from yarnsm.replay.causes.refusals import after_invalid_event, invalid_events, unnamed_events
from yarnsm.replay.causes.story import Nodes, Story

__all__ = [
    "UNKNOWN",
    "Nodes",
    "Story",
    "after_invalid_event",
    "application_cause",
    "application_notes",
    "attempt_cause",
    "container_cause",
    "container_notes",
    "failed_containers",
    "hearsay",
    "invalid_events",
    "master_cause",
    "mentioned",
    "node_cause",
    "node_notes",
    "unnamed_cause",
    "unnamed_events",
]
