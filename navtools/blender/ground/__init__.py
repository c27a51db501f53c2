"""Navmeshes in the scene: agent profiles, baking, storage, live rebake and the path preview."""
