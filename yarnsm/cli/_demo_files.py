"""The files that `yarnsm demo` gives a newcomer to try."""

from __future__ import annotations

from importlib import resources
from itertools import count
from pathlib import Path
from typing import NamedTuple

from yarnsm.errors import YarnsmError

FOLDER = "yarnsm-demo"

# The last row is the illegal one: nothing leaves FINISHED.
_EVENTS = """\
id,machine,from,to
nightly-etl,app,SUBMITTED,ACCEPTED
nightly-etl,app,ACCEPTED,RUNNING
nightly-etl,app,RUNNING,FINISHED
nightly-etl,app,FINISHED,RUNNING
"""


class Demo(NamedTuple):
    logs: list[Path]
    events: Path


def write_demo(folder: Path | None = None) -> Demo:
    """Write the sample logs and a small event log to a folder that has nothing to lose."""
    if folder is None:
        names = (Path(FOLDER if number == 1 else f"{FOLDER}-{number}") for number in count(1))
        folder = next(name for name in names if not name.exists())
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise YarnsmError(f"{folder} already exists; name a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    demo = Demo([folder / "resourcemanager.log", folder / "nodemanager.log"], folder / "events.csv")
    for log in demo.logs:
        log.write_bytes(resources.files("yarnsm").joinpath("sample", log.name).read_bytes())
    demo.events.write_text(_EVENTS, encoding="ascii")
    return demo
