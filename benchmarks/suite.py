"""Runs the benchmarks, each in a process of its own, and prints their figures."""

from __future__ import annotations

import importlib
import platform
import textwrap
from collections import Counter

import click

from benchmarks.errors import MissingError, WorkNotDoneError
from benchmarks.figures import Figure
from benchmarks.measuring import cores, in_a_new_process, keep_to_cores, timed
from yarnsm import __version__

NAMES = (
    "events",
    "hadoop",
    "release",
    "heartbeat",
    "scale",
    "queues",
    "serve",
    "million",
    "churn",
    "durable",
    "jobs",
    "replay",
    "replay-scale",
    "startup",
)


@click.command(context_settings={"help_option_names": ["-h", "--help"]}, epilog=", ".join(NAMES))
@click.argument("names", nargs=-1, type=click.Choice(NAMES), metavar="[NAME]...")
@click.option("--quick", is_flag=True, help="Small sizes, to try the suite itself.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Measure yarnsm beside its peers, on two cores. With no NAME, run all those below.

    A figure is a median, with its least and greatest sample. Exits with 1 only if a contender did
    not do its work; a missed target is printed as such.
    """
    keep_to_cores(2)
    python = f"{platform.python_implementation()} {platform.python_version()}"
    print(f"yarnsm {__version__}, {python}, {platform.platform()}, {cores()} cores")
    if quick:
        print("Quick sizes: the targets are set for the full ones, so don't quote these figures.")
    tally: Counter[str] = Counter()
    for name in names or NAMES:
        print(flush=True)
        seconds, outcomes = timed(in_a_new_process, run_and_print, name, quick)
        print(f"  Took {seconds:.0f} s.")
        tally.update(outcomes)
    print(f"\nTargets: {tally['met']} met, {tally['missed']} missed.", end=" ")
    print(f"Benchmarks: {tally['incomplete']} incomplete, {tally['failed']} failed.")
    raise SystemExit(1 if tally["failed"] else 0)


def run_and_print(name: str, quick: bool) -> list[str]:
    module = importlib.import_module(f"benchmarks.{name.replace('-', '_')}")
    print(f"{name}: {str(module.__doc__).splitlines()[0]}", flush=True)
    outcomes = []
    try:
        for result in module.run(quick):
            if not isinstance(result, Figure):
                result = "\n  ".join(textwrap.wrap(result, 98))
            elif result.met is not None:
                outcomes.append("met" if result.met else "missed")
            print(f"  {result}", flush=True)
    except MissingError as error:
        print(f"  NOT MEASURED: {error}", flush=True)
        outcomes.append("incomplete")
    except WorkNotDoneError as error:
        print(f"  FAILED: {error}", flush=True)
        outcomes.append("failed")
    return outcomes
