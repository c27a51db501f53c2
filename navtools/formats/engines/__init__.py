"""Files in the formats of engines and pathfinding libraries."""
