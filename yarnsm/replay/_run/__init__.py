"""A replay from start to finish on one machine: parse chunks, read outlines, judge partitions."""

from yarnsm.replay._run.logs import Logs, open_logs, read_logs

__all__ = ["Logs", "open_logs", "read_logs"]
