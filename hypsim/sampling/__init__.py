"""Drawing each pair of nodes independently, with exactly its probability."""
