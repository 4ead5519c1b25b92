"""Inferring a model and coordinates from a network's edges."""
