"""Real logs of what public ones lack replay as the same run's traced transitions say they must."""

from collections import Counter

import pytest

from tests.conformance import logs, recordings
from tests.conformance.player import INVALID
from tests.conformance.scenarios.logged import LOGGED
from yarnsm.replay import replay


def traced(name):
    run = recordings.load("named")[name]
    return [transition for answer in run.answers for transition in answer.transitions]


@pytest.mark.parametrize("name", LOGGED)
def test_replay_counts_every_change_of_state(name):
    changes = Counter(t.machine for t in traced(name) if t.target not in (t.source, INVALID))
    assert +Counter(replay(logs.path(name)).transitions) == changes


@pytest.mark.parametrize("name", LOGGED)
def test_the_only_findings_are_the_invalid_events(name):
    invalid = [("invalid-event", t.id) for t in traced(name) if t.target == INVALID]
    findings = replay(logs.path(name)).findings
    assert [(finding.kind, finding.id) for finding in findings] == invalid


@pytest.mark.parametrize("name", LOGGED)
def test_applications_end_in_the_state_that_hadoop_reported(name):
    last = {t.id: t.target for t in traced(name) if t.machine == "app" and t.target != INVALID}
    assert {app.id: app.state for app in replay(logs.path(name)).applications} == last


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("restart-preserves-work", "from NEW to ACCEPTED on event = RECOVER"),
        ("restart-preserves-work", "container_e01_"),
        ("restart-after-a-kill", "from NEW to KILLED on event = RECOVER"),
        ("master-is-preempted", "exit status: -102"),
        ("node-drains", "from DECOMMISSIONING to DECOMMISSIONED"),
        ("unused-container-expires", "from ACQUIRED to EXPIRED"),
        ("success", "Processing event for"),
        ("kill-in-new-saving", "Invalid event: APP_NEW_SAVED at KILLED"),
    ],
)
def test_a_log_shows_what_it_is_kept_for(name, text):
    assert text in logs.path(name).read_text(encoding="utf-8")
