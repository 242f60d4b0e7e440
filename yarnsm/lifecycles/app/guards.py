"""The guards of the application's table."""

from __future__ import annotations

from yarnsm.lifecycles.app.entity import App
from yarnsm.lifecycles.app.events import AttemptFailed, Recover
from yarnsm.lifecycles.context import View
from yarnsm.records import YarnApplicationState


def can_retry(app: App, event: AttemptFailed, view: View) -> bool:
    return app.may_retry(view.now)


def had_finished(app: App, event: Recover, view: View) -> bool:
    return event.stored.state == YarnApplicationState.FINISHED


def had_failed(app: App, event: Recover, view: View) -> bool:
    return event.stored.state == YarnApplicationState.FAILED


def was_killed(app: App, event: Recover, view: View) -> bool:
    return event.stored.state == YarnApplicationState.KILLED


def had_attempts(app: App, event: Recover, view: View) -> bool:
    return bool(event.attempts)
