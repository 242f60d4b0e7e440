"""Hadoop's configuration files."""
