"""Crowds, guards and workers, simulated with a seed and a fixed time step."""
