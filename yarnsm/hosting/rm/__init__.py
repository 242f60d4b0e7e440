"""The ResourceManager: one core, and three faces on it."""
