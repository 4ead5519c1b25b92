"""Solving for the parameters that give the expected degrees asked for."""
