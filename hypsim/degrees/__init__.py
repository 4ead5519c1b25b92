"""How popular each node is."""
