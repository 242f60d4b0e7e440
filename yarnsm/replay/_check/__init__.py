"""From records to moves and findings: one tracker, for any chart and any kind of log."""
