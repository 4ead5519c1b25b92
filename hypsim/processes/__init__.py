"""How a network comes about."""
