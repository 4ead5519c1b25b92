"""Scenario files, sweeps, executors and stored results."""
