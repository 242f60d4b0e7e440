"""`yarnsm demo`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from yarnsm.cli._demo_files import FOLDER, write_demo
from yarnsm.cli._logs import show
from yarnsm.replay import replay
from yarnsm.replay._output.text import as_text


@click.command("demo", epilog=f"FOLDER is {FOLDER} unless you name one.")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
def command(folder: Path | None) -> None:
    """Write a sample log to a new folder and replay it."""
    demo = write_demo(folder)
    click.echo("A real Hadoop cluster ran three applications. Here are its logs, replayed:")
    _replay(*demo.logs)
    click.echo("Any scheduler can write a bare event log. This one has an illegal transition:")
    _replay(demo.events)
    events = shlex.quote(str(demo.events))
    click.echo(
        "Try next:\n"
        f"  delete the last line of {events}, and replay it again\n"
        f"  yarnsm explain 0002 {shlex.join(map(str, demo.logs))}\n"
        "  yarnsm replay /var/log/hadoop-yarn      (or wherever your cluster's logs are)\n"
        "  yarnsm diagram app -o app.svg"
    )


def _replay(*paths: Path) -> None:
    click.secho(f"\n$ yarnsm replay {shlex.join(map(str, paths))}", bold=True)
    for line in as_text(replay(*paths)):
        show(line)
    click.echo()
