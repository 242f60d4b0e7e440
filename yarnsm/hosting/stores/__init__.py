"""State stores, which keep applications and attempts across a restart."""
