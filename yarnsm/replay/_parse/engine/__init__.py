"""The engine's own event log."""
