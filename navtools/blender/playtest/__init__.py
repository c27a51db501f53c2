"""Playtests in the scene: their settings and objects, the run behind the timeline, and its bake."""
