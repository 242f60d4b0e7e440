"""The same calls, played against a real Hadoop and against yarnsm: see docs/conformance.md."""
