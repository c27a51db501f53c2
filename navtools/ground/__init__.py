"""The navmesh, its bake and its queries."""
