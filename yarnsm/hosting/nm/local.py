"""Containers as real processes on this machine, each in a process group of its own. POSIX only."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from attrs import define

from yarnsm.hosting.nm import watchdog
from yarnsm.hosting.nm.executor import Exit
from yarnsm.records import (
    Container,
    ContainerId,
    ContainerLaunchContext,
    LocalResource,
    LocalResourceType,
    SignalContainerCommand,
)

_OUTPUT_KEPT = 4096
_INHERITED = ("PATH", "LANG", "TZ", "HOME", "JAVA_HOME")
_SIGNALS = {
    SignalContainerCommand.OUTPUT_THREAD_DUMP: "SIGQUIT",
    SignalContainerCommand.GRACEFUL_SHUTDOWN: "SIGTERM",
    SignalContainerCommand.FORCEFUL_SHUTDOWN: "SIGKILL",
}
# The child tells the watchdog of itself, so that there is no moment when it runs unwatched.
_ANNOUNCE_AND_RUN = 'echo "+$$" >&0 && exec "$0" -c "$1" </dev/null'


@define
class _Process:
    child: subprocess.Popen[bytes]
    stderr_start: int
    kill_at: float | None = None


class LocalExecutor:
    """Under `folder`, a container works in work/ID and writes logs/ID/stdout and stderr.

    The logs stay after it ends. Memory and cores are not enforced, and there is no sandbox.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if os.name != "posix":
            raise OSError("LocalExecutor needs process groups, which this system has not")
        self.folder = Path(folder).absolute()
        self._processes: dict[ContainerId, _Process] = {}
        self._watchdog: subprocess.Popen[bytes] | None = None

    def work_folder(self, container_id: ContainerId) -> Path:
        return self.folder / "work" / str(container_id)

    def log_folder(self, container_id: ContainerId) -> Path:
        return self.folder / "logs" / str(container_id)

    def localize(self, container_id: ContainerId, link: str, resource: LocalResource) -> str:
        url, work = resource.resource, self.work_folder(container_id)
        if url is None or not url.file or url.scheme not in (None, "", "file"):
            raise ValueError(f"{link}: only file: resources can be localized here")
        target = Path(os.path.normpath(work / link))
        if work not in target.parents:
            raise ValueError(f"the link name {link!r} leads out of the container's folder")
        source = Path(url.file)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        elif resource.type == LocalResourceType.ARCHIVE:
            zipped = source.suffix in (".zip", ".jar")
            if zipped:
                shutil.unpack_archive(source, target, "zip")
            else:
                shutil.unpack_archive(source, target, filter="data")
        else:
            target.unlink(missing_ok=True)  # an older version may be running from it
            shutil.copy(source, target)
        return str(target)

    def start(self, container: Container, context: ContainerLaunchContext) -> None:
        work, logs = self.work_folder(container.id), self.log_folder(container.id)
        for folder in (work, logs):
            folder.mkdir(parents=True, exist_ok=True)
        environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **context.environment,
            "CONTAINER_ID": str(container.id),
            "NM_HOST": container.node_id.host,
            "NM_PORT": str(container.node_id.port),
            "LOG_DIRS": str(logs),
            "PWD": str(work),
        }
        command = " ".join(context.command).replace("<LOG_DIR>", str(logs))
        with (logs / "stdout").open("ab") as stdout, (logs / "stderr").open("ab") as stderr:
            stderr_start = stderr.tell()
            child = subprocess.Popen(
                ["/bin/sh", "-c", _ANNOUNCE_AND_RUN, shutil.which("bash") or "/bin/sh", command],
                cwd=work,
                env=environment,
                stdin=self._watched().stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self._processes[container.id] = _Process(child, stderr_start)

    def stop(self, container_id: ContainerId, grace: int) -> None:
        process = self._processes.get(container_id)
        if process is not None and process.kill_at is None:
            process.kill_at = time.monotonic() + grace / 1000
            self._send(container_id, signal.SIGTERM)
            self._send(container_id, signal.SIGCONT)  # a paused process must wake to hear it

    def pause(self, container_id: ContainerId) -> None:
        self._send(container_id, signal.SIGSTOP)

    def resume(self, container_id: ContainerId) -> None:
        self._send(container_id, signal.SIGCONT)

    def signal(self, container_id: ContainerId, command: SignalContainerCommand) -> None:
        self._send(container_id, signal.Signals[_SIGNALS[command]])

    def poll(self) -> list[Exit]:
        exits = []
        for container_id, process in list(self._processes.items()):
            in_grace = process.kill_at is not None and time.monotonic() < process.kill_at
            if process.kill_at is not None and not in_grace:
                self._send(container_id, signal.SIGKILL)
            code = process.child.poll()
            if code is None or (in_grace and self._send(container_id, 0)):
                continue
            output = self._stderr_tail(container_id, process.stderr_start)
            self._reap(container_id)
            exits.append(Exit(container_id, 128 - code if code < 0 else code, output))
        return exits

    def clean_up(self, container_id: ContainerId) -> None:
        shutil.rmtree(self.work_folder(container_id), ignore_errors=True)

    def close(self) -> None:
        for container_id in list(self._processes):
            self._reap(container_id)
            self.clean_up(container_id)
        if self._watchdog is not None:
            self._watchdog.communicate()
            self._watchdog = None

    def _watched(self) -> subprocess.Popen[bytes]:
        if self._watchdog is None:
            self._watchdog = subprocess.Popen(
                [sys.executable, "-I", "-S", watchdog.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,  # out of reach of the terminal's Ctrl-C
            )
        return self._watchdog

    def _send(self, container_id: ContainerId, number: int) -> bool:
        """Signal the whole group, and say whether any of it was left."""
        try:
            os.killpg(self._processes[container_id].child.pid, number)
        except (KeyError, ProcessLookupError, PermissionError):
            return False
        return True

    def _reap(self, container_id: ContainerId) -> None:
        self._send(container_id, signal.SIGKILL)  # its children do not outlive it
        child = self._processes.pop(container_id).child
        child.wait()
        if pipe := self._watched().stdin:
            pipe.write(f"-{child.pid}\n".encode())

    def _stderr_tail(self, container_id: ContainerId, start: int) -> str:
        try:
            with (self.log_folder(container_id) / "stderr").open("rb") as file:
                file.seek(max(start, file.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
                return file.read(_OUTPUT_KEPT).decode(errors="replace")
        except OSError:  # it removed its own log
            return ""
