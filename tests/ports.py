"""For a server that can't take port 0, because its port must be known before it starts."""

import socket
from contextlib import ExitStack


def find_ports(count):
    """Return that many different ports that are free on loopback."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]
