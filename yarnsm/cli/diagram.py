"""`yarnsm diagram`."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from yarnsm import diagrams, releases
from yarnsm._text import printable
from yarnsm.cli._charts import chart_option
from yarnsm.cli._outputs import DIAGRAM, check_outputs, open_output
from yarnsm.diagrams.drawing import Move
from yarnsm.diagrams.fitting import best_fit, misfits
from yarnsm.diagrams.subject import Drawable, select
from yarnsm.errors import YarnsmError
from yarnsm.machine import Chart
from yarnsm.machine.stock import StockChart
from yarnsm.machine.views import VIEWS

_OwnChart = Chart[Any, Any] | StockChart

_SUFFIXES = {
    **{f".{name}": name for name in diagrams.FORMATS},
    ".mmd": "mermaid",
    ".gv": "dot",
    ".puml": "plantuml",
}
_MACHINE_LIST = """\
In the ResourceManager
  app           RMApp            an application, from submission to its end
  attempt       RMAppAttempt     one try at running an application's master
  container     RMContainer      a container as the scheduler sees it: ALLOCATED, ACQUIRED, ...
  node          RMNode           a NodeManager's health and membership

In the NodeManager
  nm-container  ContainerImpl    a container as a process on a node: LOCALIZING, SCHEDULED, ...;
                                 the source of the C_* states and CSS_* sub-states
  nm-app        ApplicationImpl  an application's files and logs on one node

Either name works. Try: yarnsm diagram app -o app.svg"""


@click.command("diagram")
@click.argument("machine", required=False)
@click.argument("logs", metavar="[LOG]...", nargs=-1)
@click.option(
    "-f",
    "--format",
    "kind",
    type=click.Choice(diagrams.FORMATS, case_sensitive=False),
    help="By default that of FILE's suffix, else Mermaid.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
    default="-",
    help="Write to this file.",
)
@click.option(
    "--view",
    type=click.Choice(VIEWS, case_sensitive=False),
    help="Draw the states that reports show (public), or nm-container's CSS_* (sub-state).",
)
@click.option("--hadoop", metavar="X.Y.Z", help="Draw this release's table.")
@click.option("--diff", metavar="X.Y.Z", help="Mark what was added and removed since this release.")
@click.option(
    "--path",
    "id",
    metavar="ID",
    help="Light this entity's path in the logs, or those of an application's containers.",
)
@click.option("--hide", metavar="EVENT", multiple=True, help="Leave out this event. Repeatable.")
@click.option("--around", metavar="STATE", help="Draw only this state and its neighbours.")
@chart_option
def command(
    machine: str | None,
    logs: tuple[str, ...],
    kind: str | None,
    output: Path,
    view: str | None,
    hadoop: str | None,
    diff: str | None,
    id: str | None,
    hide: tuple[str, ...],
    around: str | None,
    charts: Sequence[_OwnChart],
) -> None:
    """Draw the lifecycle MACHINE. With no arguments, list the machines.

    Given logs, of any kind that `yarnsm replay` reads, it shows how often each arc was taken.
    With --chart, MACHINE may be left out.
    """
    if charts and machine is not None and _is_a_log(machine, charts):
        logs = (machine, *logs)
        machine = None
    to_stdout = str(output) == "-"
    if id is not None and not logs:
        raise click.UsageError("--path needs logs, as in: yarnsm diagram app rm.log --path ID")
    if machine is None and not charts:
        if kind or hadoop or diff or view or hide or around or not to_stdout:
            raise click.UsageError(f"name a MACHINE to draw: {', '.join(releases.MACHINES)}")
        click.echo(_MACHINE_LIST)
        return
    check_outputs([(str(output), DIAGRAM)], logs)
    kind = kind or _format_for(output)
    if kind == "png" and to_stdout and sys.stdout.isatty():
        raise click.UsageError("PNG is not for a terminal; add -o FILE or redirect the output")
    chosen = _own_chart(machine, charts) if charts or machine is None else machine
    counts, path = None, None
    if logs:
        from yarnsm.replay._output.moves import read_moves

        moves = read_moves(logs, select(chosen).table.machine, id, charts)
        for finding in moves.damage:
            click.echo(printable(str(finding)), err=True)
        counts, path = (None, moves.counts) if moves.is_path else (moves.counts, None)
        if not hadoop and not diff:
            view, hadoop = _fit(chosen, moves.counts, moves.releases, view)
    picture = diagrams.render(
        chosen,
        kind,
        view=view or "internal",
        hadoop=hadoop,
        diff=diff,
        path=path,
        counts=counts,
        hide=hide,
        around=around,
    )
    _name_nearest_releases(hadoop, diff)
    content = picture.encode() if isinstance(picture, str) else picture
    if to_stdout:
        click.echo(content, nl=False)
    else:
        with open_output(str(output), "wb") as file:
            file.write(content)


def _fit(
    chosen: Drawable, counts: Mapping[Move, int], likely: Sequence[str], view: str | None
) -> tuple[str, str | None]:
    """The view and the release whose states the logs use."""
    best = best_fit(chosen, counts, likely)
    if view and view != "internal":
        if misfits(select(chosen, view), counts) > misfits(best, counts):
            raise YarnsmError(f"the logs name states of the {best.table.view} view, not the {view}")
        return view, None
    if best.release:
        click.echo(f"Drawing Hadoop {best.release}'s table, which fits these logs.", err=True)
    return view or best.table.view, best.release


def _name_nearest_releases(*versions: str | None) -> None:
    for version in filter(None, versions):
        if (release := releases.nearest_release(version)) != version:
            click.echo(f"Hadoop {version}: using the tables of {release}, the nearest.", err=True)


def _format_for(output: Path) -> str:
    suffix = output.suffix.lower()
    if suffix and suffix not in _SUFFIXES:
        click.echo(f"{suffix} is no format's suffix, so this is Mermaid; see --format.", err=True)
    return _SUFFIXES.get(suffix, "mermaid")


def _is_a_log(argument: str, charts: Sequence[_OwnChart]) -> bool:
    """Whether the first argument is a log, because MACHINE was left out."""
    names = [chart.name for chart in charts]
    if argument in names:
        return False
    try:
        return releases.machine_named(argument) not in names and Path(argument).exists()
    except YarnsmError:
        return True


def _own_chart(machine: str | None, charts: Sequence[_OwnChart]) -> _OwnChart:
    names = [chart.name for chart in charts]
    if machine is not None:
        wanted = machine if machine in names else releases.machine_named(machine)
        charts = [chart for chart in charts if chart.name == wanted]
        if not charts:
            raise YarnsmError(f"--chart gave a chart of {', '.join(names)}, but none of {wanted}")
    if len(charts) > 1:
        raise YarnsmError(f"--chart gave charts of {', '.join(names)}, but one is drawn at a time")
    return charts[0]
