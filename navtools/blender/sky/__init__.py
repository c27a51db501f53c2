"""Sky-roads and flights in the scene: their objects, their upkeep, and the preview."""
