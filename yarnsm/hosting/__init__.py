"""Hosts: what stands around an engine, performs its effects and brings it the answers."""
