"""The ResourceManager: one core, and its services for clients, masters and nodes."""
