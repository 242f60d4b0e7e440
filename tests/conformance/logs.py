"""Real ResourceManager logs, trimmed for the replay tests."""

import getpass
import re
import socket
from pathlib import Path

from tests.conformance.recordings import FOLDER

_RECORD_START = re.compile(r"^(?=\d{4}-\d\d-\d\d \d\d:)", re.MULTILINE)
_LOGGERS_KEPT = re.compile(
    r"\S+ \S+ \w+ \S+\.(\w+Impl|RMAppManager\S*|ResourceManager|ResourceTrackerService): "
)
_FRAMES_KEPT = 3


def path(name):
    return FOLDER / "logs" / f"{name}.log"


def save(name, log):
    """Keep the records of the lifecycles and their neighbours, with short stack traces."""
    records = filter(_LOGGERS_KEPT.match, _RECORD_START.split(log))
    text = re.sub(rf"((?:\tat .*\n){{{_FRAMES_KEPT}}})(?:\tat .*\n)+", r"\1", "".join(records))
    for private in {socket.gethostname(), str(Path.home()), getpass.getuser()}:
        # The scheduler's top queue is called root, too.
        if private not in ("localhost", "root") and re.search(rf"\b{re.escape(private)}\b", text):
            raise ValueError(f"the log of {name} would contain {private}")
    path(name).parent.mkdir(exist_ok=True)
    path(name).write_text(text, encoding="utf-8")
