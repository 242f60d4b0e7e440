"""Hadoop's own ResourceManager and NodeManager logs. Parsing a chunk is a pure function."""
