"""A process that kills the containers if their NodeManager dies, however it does.

Run as a script, with the NodeManager's process id. It reads "+SESSION" and "-SESSION" lines.
"""

import os
import select
import signal
import sys
from contextlib import suppress

_PATIENCE = 0.5


def signal_session(session: int, number: int) -> bool:
    """Signal every process group of a session, and say whether there was one."""
    groups, found = {session}, False
    # `timeout` and job control make groups of their own. Without /proc those can't be found.
    with suppress(OSError):
        for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):  # noqa: PTH208
            with suppress(OSError):
                if os.getsid(pid) == session:
                    groups.add(os.getpgid(pid))
    # A shell with job control must not see its jobs stopped, so it stops first and resumes last.
    for group in sorted(groups, key=session.__ne__, reverse=number == signal.SIGCONT):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            found = True
    return found


def watch(parent: int) -> None:
    sessions: set[int] = set()
    with open(0, "rb", buffering=0) as pipe:
        # The pipe's end is the quick sign, but a fork of the parent can hold the pipe open.
        while (ready := select.select([pipe], [], [], _PATIENCE)[0]) or os.getppid() == parent:
            if ready and not (line := pipe.readline()):
                break
            if ready:
                (sessions.add if line.startswith(b"+") else sessions.discard)(int(line[1:]))
    for session in sessions:
        signal_session(session, signal.SIGKILL)


if __name__ == "__main__":
    watch(int(sys.argv[1]))
