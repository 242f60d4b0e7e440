"""Finding the machine in whatever a user names: an object, a class, a factory or markup."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from transitions import Machine

from yarnsm.machine.chart import Chart
from yarnsm.machine.stock.chart import StockChart
from yarnsm.machine.validation import ChartError


def as_chart(source: object, name: str = "machine") -> Chart[Any, Any] | StockChart:
    """Return the chart in a Chart, a Machine, a model, a class, a factory, or markup or its path.

    A machine with no name of its own, and no model that has one, is called `name`.
    """
    if isinstance(source, Path | Mapping):
        from yarnsm.machine.stock import markup

        if isinstance(source, Path):
            name, source = source.stem, markup.read_markup(source)
        source = markup.from_markup(source)
    elif callable(source) and not isinstance(source, Machine) and not _machines_in(source):
        source = _called(source)
    if isinstance(source, Chart | StockChart):
        return source
    machine = machine_of(source)
    models = (type(model) for model in (source, *machine.models[:1]))
    own = (cls.__name__ for cls in models if not _is_from_a_library(cls))
    return StockChart(machine, machine.name.removesuffix(": ") or next(own, name))


def machine_of(source: object) -> Machine:
    """Return a stock Machine itself, or the one that a model holds or belongs to."""
    if isinstance(source, Machine):
        return source
    what = source.__name__ if isinstance(source, type) else f"this {type(source).__name__}"
    if not (found := _machines_in(source)):
        raise ChartError(f"{what} is not a Chart or a transitions Machine, and holds no Machine")
    if len(found) > 1:
        raise ChartError(f"{what} holds several machines; name one of {', '.join(found)}")
    return next(iter(found.values()))


def _machines_in(holder: object) -> dict[str, Machine]:
    """Find the machines in an object without `getattr`, which would run its properties."""
    members = dict(inspect.getmembers_static(holder))
    found = {id(value): (key, value) for key, value in members.items() if _is_machine(value)}
    if not found and isinstance(trigger := members.get("trigger"), partial):
        owner = getattr(trigger.func, "__self__", None)  # a model that was added to a machine
        return {"trigger": owner} if isinstance(owner, Machine) else {}
    return dict(found.values())


def _is_machine(value: object) -> bool:
    return issubclass(type(value), Machine)  # isinstance would wake a lazy proxy


def _called(factory: Callable[..., object]) -> object:
    """Call a class or factory with None for each argument, as those seldom shape its machine."""
    required: list[inspect.Parameter] = []
    try:
        parameters = inspect.signature(factory).parameters.values()
        required = [p for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
        keywords = {p.name: None for p in required if p.kind is p.KEYWORD_ONLY}
        return factory(*[None] * (len(required) - len(keywords)), **keywords)
    except Exception as error:  # it is the user's code that runs
        name = getattr(factory, "__name__", "the factory")
        arguments = ", ".join(f"{p.name}=None" for p in required)
        advice = "; name an instance, or a function with no arguments" * bool(required)
        raise ChartError(f"{name}({arguments}) raised {error!r}{advice}") from error


def _is_from_a_library(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("transitions", "yarnsm", "builtins", "types")
