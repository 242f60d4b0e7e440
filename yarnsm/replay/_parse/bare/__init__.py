"""Bare event logs, in CSV or JSON Lines, from a scheduler that is not Hadoop."""
