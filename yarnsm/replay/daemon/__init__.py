"""Hadoop's own ResourceManager and NodeManager logs.

Reading is a map: `scan` is a pure function from a chunk of bytes to records, and any process can
run it. Checking is a fold over those records, in the order in which they were written.
"""
