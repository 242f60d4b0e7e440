"""The --chart option, which several commands share."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any

import click

from yarnsm.machine import Chart


def load_object(reference: str) -> object:
    """What `module:name` names, looking in the current folder too."""
    module, _, name = reference.rpartition(":")
    if not module or not name:
        raise click.BadParameter(f"{reference!r} is not of the form module:name")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return getattr(importlib.import_module(module.removesuffix(".py")), name)
    except Exception as error:  # it is the user's code that runs
        raise click.BadParameter(f"can't load {reference}: {error}") from error


def _load_charts(
    ctx: click.Context, param: click.Parameter, references: tuple[str, ...]
) -> list[Chart[Any, Any]]:
    charts = []
    for reference in references:
        chart = load_object(reference)
        if not isinstance(chart, Chart):
            raise click.BadParameter(f"{reference} is a {type(chart).__name__}, not a Chart")
        charts.append(chart)
    return charts


chart_option = click.option(
    "--chart",
    "charts",
    multiple=True,
    metavar="MODULE:NAME",
    callback=_load_charts,
    help="Use a chart of your own in place of the one it derives from.",
)
