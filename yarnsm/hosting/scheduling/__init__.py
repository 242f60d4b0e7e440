"""Scheduling: the asks that wait, the scheduler's interface, and a FIFO scheduler."""
