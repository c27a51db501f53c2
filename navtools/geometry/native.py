"""Blender's own geometry code, imported on first use so that the rest needs numpy alone."""

import importlib
from functools import cache
from types import ModuleType

from ..core.errors import NavError


@cache
def mathutils(part: str) -> ModuleType:
    """A part of mathutils: "geometry", "bvhtree" or "kdtree". All work in float32, so centre the input."""
    try:
        importlib.import_module("bpy")  # the wheel provides mathutils only after this
    except ImportError as error:
        raise NavError(
            f"This needs Blender's Python module ({error}). Install navtools with its [blender] extra."
        ) from error
    return importlib.import_module(f"mathutils.{part}")
