"""Write statecharts/ from the charts.

Usage: python scripts/draw_statecharts.py [FOLDER]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from yarnsm.diagrams import matrix, render
from yarnsm.lifecycles import CHARTS

TARGET = Path(__file__).parents[1] / "statecharts"
SUFFIXES = {"svg": "svg", "mermaid": "mmd", "dot": "dot"}
INDEX = """\
# State charts

These are pictures of YARN's six [lifecycles](../docs/lifecycles.md), for anyone learning or
reviewing one. Start with [the application's](app.svg). [Diagrams](../docs/diagrams.md) says how to
read them and draw others.

The internal view has every state, and the other views have the states that reports show. A matrix
says what each event does in each state.

`make statecharts` writes everything here from the charts, and a test fails when a file is stale.

| machine | view | picture | source | state by event |
| --- | --- | --- | --- | --- |
"""
MATRIX = """\
# {machine}: state by event

Each column is a state, and each cell says what the event does there: it leads to a **STATE**, it is
handled and the state stays, or it is ignored. Guards are tried from the top, and "never" marks an
arc that Hadoop declares and does not take. An empty cell means that the event is invalid.

"""


def files() -> Iterator[tuple[str, str]]:
    index = INDEX
    for machine, chart in CHARTS.items():
        yield f"{machine}.md", MATRIX.format(machine=machine) + matrix.write(chart.table)
        for view in ("internal", *chart.views):
            stem = machine if view == "internal" else f"{machine}-{view}"
            for kind, suffix in SUFFIXES.items():
                yield f"{stem}.{suffix}", render(chart, kind, view=view)
            sources = f"[Mermaid]({stem}.mmd), [dot]({stem}.dot)"
            cells = f"[matrix]({machine}.md)" if view == "internal" else ""
            index += f"| `{machine}` | {view} | [SVG]({stem}.svg) | {sources} | {cells} |\n"
    yield "README.md", index


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else TARGET
    folder.mkdir(exist_ok=True)
    for name, text in files():
        (folder / name).write_bytes(text.encode())
