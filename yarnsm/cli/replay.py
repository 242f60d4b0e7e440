"""`yarnsm replay`."""

from __future__ import annotations

import sys
from typing import Any

import click

from yarnsm.cli._charts import chart_option
from yarnsm.machine import Chart
from yarnsm.releases import MACHINES
from yarnsm.replay import Finding
from yarnsm.replay.options import VIEWS, Options
from yarnsm.replay.output import Line, as_json, as_text, finding_line
from yarnsm.replay.run import read_logs

_COLOURS: dict[str | None, str] = {"error": "red", "warning": "yellow"}


@click.command("replay")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--hadoop",
    metavar="X.Y.Z",
    help="Use this release's tables, whatever a banner says; 'any' allows what some release does.",
)
@click.option("--machine", metavar="NAME", help=f"A bare log's machine: {', '.join(MACHINES)}.")
@click.option(
    "--view",
    type=click.Choice(VIEWS, case_sensitive=False),
    help="The names that a bare log uses.  [default: those that fit best]",
)
@chart_option
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Read large logs with at most N processes.  [default: one a core]",
)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--json", "json_wanted", is_flag=True, help="Print one JSON object.")
def command(
    paths: tuple[str, ...],
    hadoop: str | None,
    machine: str | None,
    view: str | None,
    charts: list[Chart[Any, Any]],
    jobs: int | None,
    strict: bool,
    json_wanted: bool,
) -> None:
    """Check every transition in logs against YARN's tables.

    A PATH is a file, a folder, an archive, or - for standard input. It may hold ResourceManager
    and NodeManager logs, the engine's event log, or a bare event log: CSV or JSON Lines with an
    id, and an event, a state, or from and to.

    Exits with 0 if there is no error, 1 if there is, and 2 if nothing could be checked.
    """
    shown: set[tuple[str, int]] = set()

    def show_now(finding: Finding) -> None:
        shown.add((finding.file, finding.line))
        show(finding_line(finding))

    options = Options(
        hadoop=hadoop,
        machine=machine,
        view=view,
        charts=charts,
        jobs=jobs,
        on_finding=None if json_wanted else show_now,
    )
    result = read_logs(paths, options).result()
    if json_wanted:
        click.echo(as_json(result))
    else:
        if shown:
            click.echo()
        for line in as_text(result, shown):
            show(line)
    sys.exit(1 if result.errors or (strict and result.warnings) else 0)


def show(line: Line) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    text = line.text.encode(encoding, "backslashreplace").decode(encoding)
    click.secho(text, fg=_COLOURS.get(line.severity))
