"""Saved route checks, and why a route fails."""
