"""The interface through which a NodeManager runs its containers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from yarnsm.records import (
    Container,
    ContainerId,
    ContainerLaunchContext,
    LocalResource,
    SignalContainerCommand,
)


class Exit(NamedTuple):
    container_id: ContainerId
    code: int
    """As a shell gives it: 128 plus the signal, if one ended the process."""
    output: str = ""
    """The end of what it wrote to standard error."""


class Executor(Protocol):
    """Runs containers' processes. Calls come one at a time, and only `close` may block."""

    def localize(self, container_id: ContainerId, link: str, resource: LocalResource) -> str:
        """Put a resource in the container's folder and return where it is, or raise."""

    def start(self, container: Container, context: ContainerLaunchContext) -> None:
        """Start a container's process, or raise. Every start leads to one Exit from `poll`."""

    def stop(self, container_id: ContainerId, grace: int) -> None:
        """Ask a container's processes to end, and kill them after `grace` milliseconds."""

    def pause(self, container_id: ContainerId) -> None:
        """Suspend a container's processes."""

    def resume(self, container_id: ContainerId) -> None:
        """Continue a paused container's processes."""

    def signal(self, container_id: ContainerId, command: SignalContainerCommand) -> None:
        """Send a container's processes the signal for this command."""

    def poll(self) -> Iterable[Exit]:
        """Return an Exit for each container whose processes have all gone since the last call."""

    def clean_up(self, container_id: ContainerId) -> None:
        """Remove the container's folder."""

    def close(self) -> None:
        """Wait out any grace, and kill whatever is left. One more `poll` follows."""
