"""What designers author for the navmesh: areas, volumes, links, doors, seeds, hand edits and checks."""
