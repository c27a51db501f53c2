"""The sample. Each part is a module with an `ORDER` and an `add_to_sample(context)`; low ones go first."""

import importlib
import pkgutil

import bpy

from ..navtools.blender.nav_objects import select_only


def build_sample(context: bpy.types.Context) -> None:
    """Fill the current scene with the sample level and every subject's nav data."""
    modules = [
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    for module in sorted((each for each in modules if hasattr(each, "ORDER")), key=lambda each: each.ORDER):
        module.add_to_sample(context)
    select_only(context, [])
    context.view_layer.objects.active = None
