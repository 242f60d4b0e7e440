"""A process that kills the containers' process groups if their NodeManager dies, however it does.

It reads "+GROUP" and "-GROUP" lines, and acts when the pipe closes. Run as a script.
"""

import contextlib
import os
import signal
import sys


def watch() -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line.startswith("+") else groups.discard)(int(line[1:]))
    for group in groups:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    watch()
