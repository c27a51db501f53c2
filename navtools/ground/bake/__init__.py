"""The navmesh bake, one file per stage. `pipeline` runs them."""
