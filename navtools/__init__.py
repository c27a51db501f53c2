"""Navigation data for games. What this module exports is the public API; the rest is internal."""

from .core.errors import NavError
from .formats.asset import Asset, load_asset, save_asset
from .formats.join import join_assets
from .ground.query import NavQuery
from .ground.results import Path, Spot, Status

__all__ = [
    "Asset",
    "NavError",
    "NavQuery",
    "Path",
    "Spot",
    "Status",
    "join_assets",
    "load_asset",
    "save_asset",
]
