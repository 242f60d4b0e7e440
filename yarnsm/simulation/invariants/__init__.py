"""The invariants that every run is checked against."""
