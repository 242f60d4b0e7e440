"""The --chart option, which several commands share."""

from __future__ import annotations

import importlib
import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from yarnsm.machine import Chart, ChartError
from yarnsm.machine.stock import StockChart, as_chart

_MARKUP = (".json", ".yaml", ".yml")


def load_object(reference: str) -> object:
    """Return what `module:name` or `path/to/module.py:name` names. The current folder counts."""
    module, _, name = reference.rpartition(":")
    if not module or not name:
        raise click.BadParameter(f"{reference!r} is not of the form module:name")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))  # as Python does for a script
    try:
        return attrgetter(name)(importlib.import_module(module))
    except Exception as error:  # it is the user's code that runs
        raise click.BadParameter(f"can't load {reference}: {error}") from error


def _load_chart(reference: str) -> Chart[Any, Any] | StockChart:
    is_markup = reference.lower().endswith(_MARKUP)
    source = Path(reference) if is_markup else load_object(reference)
    try:
        return as_chart(source, Path(reference.rpartition(":")[0].removesuffix(".py")).name)
    except ChartError as error:
        place = "" if str(error).startswith(str(Path(reference))) else f"{reference}: "
        raise click.BadParameter(f"{place}{error}") from error


def _load_charts(
    ctx: click.Context, param: click.Parameter, references: tuple[str, ...]
) -> list[Chart[Any, Any] | StockChart]:
    ctx.meta[__name__] = references
    return [_load_chart(each) for each in references]


def chart_references() -> tuple[str, ...]:
    """Return the running command's --chart arguments, as they were typed."""
    return tuple(click.get_current_context().meta.get(__name__, ()))


chart_option = click.option(
    "--chart",
    "charts",
    multiple=True,
    metavar="MODULE:NAME",
    callback=_load_charts,
    help="A lifecycle of your own: a Chart, a transitions Machine, a model, class or factory that "
    "gives one, or a JSON or YAML file. A derived chart stands in for its original.",
)
