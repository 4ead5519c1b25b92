"""How strongly a pair of nodes attracts."""
