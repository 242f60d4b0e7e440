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


class _Hook:
    """Stands in for a machine's `callbacks` method, for all of its recorders.

    Callbacks are given the event only with send_event=True. That method always is.
    """

    def __init__(self, machine: Any) -> None:
        self.recorders: tuple[Recorder, ...] = ()
        self._machine, self._run = machine, machine.callbacks
        self._replaced = vars(machine).get("callbacks")
        machine.callbacks = self

    def __call__(self, functions: object, data: Any) -> Any:
        # A `may_` question comes with an event that has no transitions.
        if data.event is not None and data.event.transitions:
            for recorder in self.recorders:
                recorder._see(data, over=functions is self._machine.finalize_event)
        return self._run(functions, data)

    def remove(self, recorder: Recorder) -> None:
        self.recorders = tuple(each for each in self.recorders if each is not recorder)
        # If something has wrapped this hook since, it must stay.
        if not self.recorders and self._machine.callbacks is self:
            del self._machine.callbacks
            if self._replaced is not None:
                self._machine.callbacks = self._replaced


class Recorder:
    """Appends a JSON line to `path` for each transition of a stock machine, or of one model.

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
        models = self._machine.models
        is_model = machine is not self._machine and any(each is machine for each in models)
        self._only = machine if is_model else None
        for model in [machine] if is_model else models[:1]:
            self._id_of(model)  # so that a wrong `id` fails here
        with _lock:
            hook = self._machine.callbacks
            self._hook = hook if isinstance(hook, _Hook) else _Hook(self._machine)
            self._hook.recorders += (self,)

    def stop(self) -> None:
        """Stop recording, and let go of the machine."""
        with _lock:
            self._hook.remove(self)

    def __enter__(self) -> Self:
        """Return the recorder, which stops when the block ends."""
        return self

    def __exit__(self, *details: object) -> None:
        self.stop()

    def _see(self, data: Any, *, over: bool) -> None:
        if self._only is None or self._only is data.model:
            try:
                with _lock:
                    self._follow(data, over=over)
            except Exception as error:  # the machine must run as it would unrecorded
                log.error("A transition was not recorded: %s", escape(repr(error)))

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
