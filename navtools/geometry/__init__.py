"""Triangle soups, spatial queries, splines and graph search."""
