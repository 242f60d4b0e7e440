"""The NodeManager, and what runs its processes."""
