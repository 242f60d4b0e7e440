"""SIGKILL at seeded points of a busy workload: in a step, and before, during and after a commit."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from tests.lengths import FULL

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL"),
]

WORKLOAD = Path(__file__).parent / "stores" / "crashing.py"
POINTS = 60


def diary_of(folder, kills, store, seed=0):
    command = [sys.executable, WORKLOAD, folder, str(seed), str(kills), store]
    subprocess.run(command, check=True, timeout=600)
    return [json.loads(line) for line in (folder / "diary").read_text().splitlines()]


def broken_promises(diary):
    acknowledged, ended, shown, broken = set(), set(), {}, defaultdict(set)
    over = set()  # shown to have ended, in an earlier life
    for entry in diary:
        match entry:
            case {"what": "started", "known": known}:
                broken["lost"] |= acknowledged - set(known)
                over = set(shown)
            case {"what": "acknowledged", "id": app_id}:
                acknowledged.add(app_id)
                broken["came back to life"] |= {app_id} & over
            case {"what": "ended", "id": app_id}:
                broken["ended twice"] |= {app_id} & (ended | over)
                ended.add(app_id)
            case {"what": "shown", "id": app_id, "ending": ending}:
                acknowledged.add(app_id)
                if shown.setdefault(app_id, ending) != ending:
                    broken["changed its ending"].add(app_id)
    broken["never ended"] = acknowledged - set(shown)
    return {fault: sorted(ids) for fault, ids in broken.items() if ids}


def test_no_application_is_lost_or_ends_twice_and_every_one_ends(tmp_path, kill_seed):
    points = POINTS if FULL else 20
    diary = diary_of(tmp_path, points, "SQLiteStore", kill_seed)
    assert broken_promises(diary) == {}
    # A few lives are killed while they recover, before they can say that they started.
    assert sum(entry["what"] == "started" for entry in diary) > 0.72 * points
    endings = {entry["id"]: entry["ending"][0] for entry in diary if entry["what"] == "shown"}
    assert len(endings) > 1.8 * points
    assert set(endings.values()) == {"FINISHED", "FAILED", "KILLED"}


@pytest.mark.parametrize(
    ("store", "faults"),
    [
        ("WriteBehindStore", {"lost", "never ended"}),
        ("EndlessStore", {"came back to life", "ended twice", "changed its ending"}),
    ],
)
def test_a_store_that_breaks_its_promise_is_caught(tmp_path, store, faults):
    assert faults <= broken_promises(diary_of(tmp_path, 12 if FULL else 6, store)).keys()
