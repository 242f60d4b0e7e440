"""`yarnsm simulate`."""

from __future__ import annotations

import sys
from contextlib import nullcontext
from typing import Any

import click

from yarnsm._cores import usable_cores
from yarnsm.cli._charts import chart_option, load_object
from yarnsm.cli._outputs import EVENT_LOG, check_outputs, staged
from yarnsm.replay._printable import printable
from yarnsm.simulation import read_workload, simulate
from yarnsm.simulation.faults.kinds import Fault
from yarnsm.simulation.results.text import as_text
from yarnsm.simulation.run import DEFAULT_APPS, DEFAULT_NODES

_POSITIVE = click.IntRange(min=1)
_FAULT_LINES = (", ".join(list(Fault)[start : start + 4]) for start in range(0, len(Fault), 4))


def _load(ctx: click.Context, param: click.Parameter, value: Any) -> object:
    return [*map(load_object, value)] if param.multiple else value and load_object(value)


@click.command("simulate", epilog="\b\nThe faults:\n  " + ",\n  ".join(_FAULT_LINES))
@click.option("--seed", type=int, default=0, metavar="N", help="The first seed.  [default: 0]")
@click.option("--runs", type=int, default=1, metavar="N", help="Run N seeds.  [default: 1]")
@click.option(
    "--apps",
    type=int,
    metavar="N",
    help=f"Run N applications.  [default: {DEFAULT_APPS}, or all in the workload]",
)
@click.option(
    "--nodes",
    type=int,
    metavar="N",
    help=f"Use N nodes.  [default: {DEFAULT_NODES}, or those in the workload]",
)
@click.option(
    "--workload",
    "paths",
    multiple=True,
    metavar="PATH",
    help="Take the work from a ResourceManager's log, and not from the seed.",
)
@click.option(
    "--faults",
    default="all",
    metavar="all|none|LIST",
    help="Faults from the list below, with commas between.  [default: all]",
)
@click.option(
    "--scheduler",
    metavar="MODULE:CLASS",
    callback=_load,
    help="A scheduler of your own.  [default: first in, first out]",
)
@click.option(
    "--invariant",
    "invariants",
    multiple=True,
    metavar="MODULE:NAME",
    callback=_load,
    help="Also check this function of the cluster, after every change.",
)
@chart_option
@click.option(
    "--heartbeat",
    type=_POSITIVE,
    default=1000,
    metavar="MS",
    help="Timeouts grow with it, and long work runs faster.  [default: 1000]",
)
@click.option("--log", metavar="FILE", help="Write the event log, for replay, explain and report.")
@click.option(
    "--coverage",
    is_flag=True,
    help="List the rows that were never reached, as several clean runs do.",
)
@click.option(
    "-j",
    "--jobs",
    type=_POSITIVE,
    metavar="N",
    help="Share the runs among at most N processes.  [default: one a core]",
)
def command(
    paths: tuple[str, ...], heartbeat: int, coverage: bool, jobs: int | None, **options: Any
) -> None:
    """Run a whole cluster in virtual time, with faults, and check its invariants.

    The same arguments give the same output. Exits with 1 if an invariant is broken, and then
    shows the seed and a short trace.
    """
    log = options.pop("log")
    check_outputs([(log, EVENT_LOG)], paths)
    work = read_workload(*paths) if paths else None
    for note in work.notes if work else ():
        click.echo(f"note: {printable(note)}", err=True)
    with staged(log) if log else nullcontext() as draft:
        result = simulate(
            work=work,
            settings={"heartbeat_interval": heartbeat},
            processes=jobs or usable_cores(),
            log=draft,
            **options,
        )
    coverage |= len(result.seeds) > 1 and not result.failure
    for line in as_text(result, coverage=coverage):
        click.echo(printable(line))
    sys.exit(1 if result.failure else 0)
