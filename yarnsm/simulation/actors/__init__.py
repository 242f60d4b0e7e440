"""The simulated clients, masters, nodes and ResourceManager, and what connects them."""
