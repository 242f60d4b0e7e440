"""A log of a running stock `transitions` machine, in the form that replay reads."""

from __future__ import annotations

import json
import os
import threading
import uuid
import weakref
from collections.abc import Callable
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, Self, cast

from attrs import define

from yarnsm.hosting.hadoop_log import escape, log
from yarnsm.hosting.logfile import AppendedFile
from yarnsm.machine.stock import machine_of
from yarnsm.machine.stock.structure import own_name, state_name

_lock = threading.RLock()  # not a recorder's own, so that its machine can still be pickled


@define
class _EventInProgress:
    """An event under way on one model, and the state from which its next row would start."""

    data: Any
    source: str
    written: bool = False


class Recorder:
    """Appends a JSON line to `path` for each transition of a stock machine, or of a model's.

    `id` is the name of the attribute that identifies a model, or a function of the model. The
    default is the model's `id` if it has one, and otherwise a name is made up.
    """

    def __init__(
        self,
        machine: object,
        path: str | os.PathLike[str],
        *,
        id: str | Callable[[Any], object] | None = None,
    ) -> None:
        self._machine = cast("Any", machine_of(machine))
        self._file = AppendedFile(path)
        self._id_of = attrgetter(id) if isinstance(id, str) else id or self._default_id
        self._made_up: dict[int, str] = {}
        self._under_way: dict[int, list[_EventInProgress]] = {}
        self._stopped = False
        for model in self._machine.models[:1]:
            self._id_of(model)  # so that a wrong `id` fails here
        # Callbacks are given the event only with send_event=True. This method always is.
        self._run_callbacks = self._machine.callbacks
        self._machine.callbacks = self._callbacks

    def stop(self) -> None:
        """Stop recording."""
        self._stopped = True

    def __enter__(self) -> Self:
        """Return the recorder, which stops when the block ends."""
        return self

    def __exit__(self, *details: object) -> None:
        self.stop()

    def _callbacks(self, functions: object, data: Any) -> Any:
        # A `may_` question comes with an event that has no transitions.
        if not self._stopped and data.event is not None and data.event.transitions:
            try:
                with _lock:
                    self._follow(data, over=functions is self._machine.finalize_event)
            except Exception as error:  # the machine must run as it would unrecorded
                log.error("A transition was not recorded: %s", escape(repr(error)))
        return self._run_callbacks(functions, data)

    def _follow(self, data: Any, *, over: bool) -> None:
        """Track an event, so that the row of one that its callback fires comes after its own."""
        state = state_name(self._machine, getattr(data.model, self._machine.model_attribute))
        triggers = self._under_way.setdefault(id(data.model), [])
        own = next((each for each in triggers if each.data is data), None)
        if triggers and (latest := triggers[-1]) is not own:
            taken = latest.data.transition
            self._write(latest, state, stays=bool(taken) and taken.dest in (None, taken.source))
        if own is None:
            own = _EventInProgress(data, state)
        elif own is not triggers[-1]:
            own.source = state
        triggers[:] = [*(each for each in triggers if each is not own), own]
        if over:
            triggers.pop()
            for outer in triggers:
                outer.source = state
            if not triggers:
                del self._under_way[id(data.model)]
            self._write(own, state, stays=bool(data.result))

    def _write(self, trigger: _EventInProgress, state: str, *, stays: bool) -> None:
        if state != trigger.source or (stays and not trigger.written):
            row = {
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "id": str(self._id_of(trigger.data.model)),
                "event": own_name(trigger.data.event.name),
                "from": trigger.source,
                "to": state,
            }
            trigger.source, trigger.written = state, True
            self._file.append(json.dumps(row) + "\n")

    def _default_id(self, model: object) -> object:
        if (given := getattr(model, "id", None)) is not None and not callable(given):
            return given
        if (key := id(model)) not in self._made_up:
            # Not a count, which would start again with each process that appends to the log.
            self._made_up[key] = f"{type(model).__name__}-{uuid.uuid4().hex[:12]}"
            if hasattr(model, "__weakref__"):
                weakref.finalize(model, self._made_up.pop, key)
        return self._made_up[key]
