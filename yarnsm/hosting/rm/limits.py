"""How much one call may carry. All are far above real use, and are checked first."""

from __future__ import annotations

from collections.abc import Sized

from yarnsm.hosting.errors import LimitError

ITEMS = 100_000
"""Asks, releases, updates, statuses or reports in a call; asks or blacklisted places in all."""
NAME = 4096
"""Characters in a name, queue, user, host, label or URL."""
DIAGNOSTICS = 1 << 20
"""Characters in a piece of diagnostics."""
LAUNCH_CONTEXT = 16 << 20
"""Characters and bytes in a master's command, environment, tokens and service data."""
LIFETIME_SECONDS = 100 * 365 * 24 * 3600


def check(limit: int, **values: Sized | None) -> None:
    for name, value in values.items():
        if value is not None and len(value) > limit:
            raise LimitError(f"{name} has a length of {len(value):,}, and the limit is {limit:,}")
