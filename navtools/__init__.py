"""Navigation data for games. What this module exports is the public API; the rest is internal."""

from .core.errors import NavError

__all__ = ["NavError"]
