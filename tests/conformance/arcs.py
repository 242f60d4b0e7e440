"""How many arcs of Hadoop's own tables the recorded runs went along."""

import json
from pathlib import Path

RELEASE = "3.5.0"
_TABLES = Path(__file__).parents[1] / "hadoop" / "recorded" / "tables" / f"{RELEASE}.json"
_MACHINES = {
    "app": "RMApp",
    "attempt": "RMAppAttempt",
    "container": "RMContainer",
    "node": "RMNode",
    "nm-container": "NMContainer",
    "nm-app": "NMApplication",
}


def arcs_reached(runs):
    """For each machine, how many arcs were reached and how many it has."""
    tables = json.loads(_TABLES.read_text())["machines"]
    seen = {
        (transition.machine, transition.source, transition.event)
        for run in runs
        for answer in run.answers
        for transition in answer.transitions
    }
    counts = {}
    for machine, name in _MACHINES.items():
        arcs = {(machine, arc["from"], arc["event"]) for arc in tables[name]["arcs"]}
        counts[machine] = len(arcs & seen), len(arcs)
    return counts
