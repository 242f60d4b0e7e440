"""Tokens and keys, which yarnsm passes along and never reads."""

from __future__ import annotations

from collections.abc import Mapping

from yarnsm.protocol import MasterKey
from yarnsm.records import ApplicationAttemptId, ApplicationId, Container, NodeId, Token


class Secrets:
    """Supplies none. Override what your deployment needs. They reach no log and no store."""

    def container_token(self, container: Container) -> Token | None:
        return None

    def node_token(self, attempt_id: ApplicationAttemptId, node_id: NodeId) -> Token | None:
        return None

    def master_token(self, attempt_id: ApplicationAttemptId) -> Token | None:
        """For the owner of an unmanaged application, to register with."""
        return None

    def client_token(self, attempt_id: ApplicationAttemptId, user: str) -> Token | None:
        return None

    def client_key(self, attempt_id: ApplicationAttemptId) -> bytes | None:
        return None

    def container_key(self) -> MasterKey | None:
        return None

    def node_key(self) -> MasterKey | None:
        return None

    def credentials_version(self) -> int:
        """Raise it when `credentials` change. A node that has this version is not sent them."""
        return 1

    def credentials(self, node_id: NodeId) -> Mapping[ApplicationId, bytes]:
        return {}
