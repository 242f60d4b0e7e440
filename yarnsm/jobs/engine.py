"""An engine that takes jobs' calls through the app, attempt and container tables."""

from __future__ import annotations

from typing import Any, cast

from yarnsm.hosting.clock import VirtualClock
from yarnsm.hosting.driver import Driver, raise_first
from yarnsm.hosting.logfile import EventLog
from yarnsm.jobs.calls import JobApp, TimedCall
from yarnsm.lifecycles import attempt, container, effects
from yarnsm.lifecycles.settings import Settings

# What has ended is in the store, so the engine forgets it at once.
_SETTINGS = Settings(max_completed_applications=0, max_completed_containers=0)


class JobEngine:
    """An engine for jobs, which at once confirms the requests that only YARN has a use for."""

    def __init__(self, log: EventLog | None = None) -> None:
        handlers: dict[type[effects.Effect], Any] = {
            effects.StartTimer: lambda timer: None,  # they wait for heartbeats, and a job has none
            effects.LaunchMaster: self._launch,
        }
        self._driver = Driver(_SETTINGS, VirtualClock(), (), log, handlers)
        self.view = self._driver.engine

    def send(self, timed: TimedCall) -> JobApp:
        """Handle a call and all that follows from it, and return its job's application."""
        self._driver.now, call = timed
        before = self.view.apps.get(call.id)
        self._driver.send(call)
        raise_first(self._driver.end())
        return cast("JobApp", before or self.view.apps[call.id])

    def _launch(self, launch: effects.LaunchMaster) -> None:
        self._driver.answer(container.Launched(launch.container.id))
        self._driver.answer(attempt.Registered(launch.id, launch.container.node_id.host, -1))
