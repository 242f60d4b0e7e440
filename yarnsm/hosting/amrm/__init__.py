"""An application master's side of the protocol (Hadoop's AMRMClient)."""

from yarnsm.hosting.amrm.client import AMRMClient, MasterProtocol
from yarnsm.hosting.amrm.requests import ContainerRequest

__all__ = ["AMRMClient", "ContainerRequest", "MasterProtocol"]
