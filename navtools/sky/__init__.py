"""Sky-roads, flight planning, analysis and the probe."""
