"""`yarnsm explain`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from yarnsm.cli._logs import long_run, reading_options, show
from yarnsm.errors import YarnsmError
from yarnsm.replay._explain import explain_with
from yarnsm.replay._options import Options
from yarnsm.replay._output.explanation_text import explanation_text
from yarnsm.replay._output.text import as_json


@click.command("explain")
@click.argument("id")
@click.argument("paths", metavar="PATH...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Show every step of every container.")
@click.option("--json", "json_wanted", is_flag=True, help="Print one JSON object.")
@reading_options
def command(
    id: str, paths: tuple[str, ...], everything: bool, json_wanted: bool, **reading: Any
) -> None:
    """Say why an application, attempt, container or node ended or hung.

    A unique part of its ID will do. A PATH is a file, a folder, an archive, or - for standard
    input. Give the ResourceManager's log and the NodeManagers' together if you have them; a few
    pasted lines are often enough.

    Exits with 0 if it found the entity, whatever befell it, and with 2 if not.
    """
    if not paths:
        missing = "an id before the logs" if Path(id).exists() else "some logs after the id"
        raise YarnsmError(f"name {missing}: yarnsm explain ID PATH...")
    with long_run() as listener:
        explanation = explain_with(id, paths, Options(on_progress=listener, **reading))
    if json_wanted:
        click.echo(as_json(explanation))
    else:
        for line in explanation_text(explanation, everything=everything):
            show(line)
