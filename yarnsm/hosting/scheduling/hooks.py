"""Calling a scheduler, which may have only some of the methods, and may raise anything."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from yarnsm.hosting.driver import Driver
from yarnsm.hosting.errors import RejectedError, SchedulerError
from yarnsm.lifecycles.settings import SettingsError


def run(who: str, function: Callable[..., Any], *arguments: object) -> Any:
    """Call a scheduler's code. Whatever it raises, other than a refusal, is a SchedulerError."""
    try:
        return function(*arguments)
    except Exception as error:
        _blame(who, error)


def _blame(who: str, error: Exception) -> NoReturn:
    if isinstance(error, RejectedError | SchedulerError | SettingsError):
        raise error
    raise SchedulerError(f"{who} raised {error!r}") from error


class Hooks:
    def __init__(self, scheduler: object, base: type) -> None:
        self.scheduler, self._base = scheduler, base

    def has(self, name: str) -> bool:
        """Return whether the scheduler has a method of its own by this name."""
        own = getattr(self.scheduler, name, None)
        return callable(own) and getattr(own, "__func__", None) is not getattr(self._base, name)

    def ask(self, name: str, *arguments: object) -> Any:
        """Call the scheduler's method, or else the base's."""
        if not callable(method := getattr(self.scheduler, name, None)):
            method = partial(getattr(self._base, name), self.scheduler)
        try:
            return method(*arguments)
        except Exception as error:
            _blame(f"{type(self.scheduler).__name__}.{name}", error)

    def teller(self, driver: Driver, cluster: Callable[[], object]) -> Callable[..., None]:
        """Return a function that passes news on. An error comes out at the end of the call."""
        listening = {name for name in dir(self._base) if name.startswith("on_") and self.has(name)}

        def tell(name: str, *arguments: object) -> None:
            if name in listening:
                driver.guard(self.ask, name, *arguments, cluster())

        return tell
