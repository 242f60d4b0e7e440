import re
from pathlib import Path

import pytest
from mypy import api

pytestmark = pytest.mark.slow

TABLE = """
from yarnsm.lifecycles import app, attempt
from yarnsm.lifecycles.app import actions, guards
from yarnsm.lifecycles.attempt import final_actions
from yarnsm.machine import Rows, ignore, on

ROWS: Rows[app.State, app.App] = {
    app.State.RUNNING: [
        on(app.AttemptFailed, when=guards.can_retry, to=app.State.ACCEPTED, do=actions.retry),
        on(app.Kill, do=actions.retry),  # wrong
        on(app.Kill, do=final_actions.finish),  # wrong
        on(app.Kill, to=attempt.State.KILLED),  # wrong
        on(attempt.Kill, to=app.State.KILLED),  # wrong
        ignore(app.Kill, attempt.Expire),  # wrong
    ],
}
"""


def test_the_type_checker_catches_a_wrong_event_entity_or_state(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    output, _, _ = api.run(["--config-file=", "--cache-dir=.mypy_cache/typing", "-c", TABLE])
    flagged = {int(line) for line in re.findall(r"<string>:(\d+): error", output)}
    assert flagged == {n for n, line in enumerate(TABLE.splitlines(), 1) if "# wrong" in line}
