"""Between Blender's units and ours. Settings are stored in metres and degrees whatever the scene's scale."""

from typing import Any

import bpy
import numpy as np


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else as_typed(units.scale_length)


def as_typed(value: float) -> float:
    """The number that was typed into a float32 property: 0.3, not 0.30000001192."""
    return float(str(np.float32(value)))


def world_matrix(scene: bpy.types.Scene, obj: bpy.types.Object) -> np.ndarray:
    """(4, 4), from the object's own coordinates to metres."""
    matrix = np.array(obj.matrix_world, np.float64)
    matrix[:3] *= metres_per_unit(scene)
    return matrix


def world_position(scene: bpy.types.Scene, obj: bpy.types.Object) -> np.ndarray:
    return world_matrix(scene, obj)[:3, 3]


def place(scene: bpy.types.Scene, obj: bpy.types.Object, position: Any) -> None:
    """Move an object to a world position in metres, parented or not."""
    matrix = (obj.matrix_world if obj.parent else obj.matrix_basis).copy()
    matrix.translation = np.asarray(position) / metres_per_unit(scene)
    obj.matrix_world = matrix


def metres_property(name: str, description: str, default: float, **options: Any) -> Any:
    """Not Blender's LENGTH unit, which would show the value multiplied by the scene's unit scale."""
    options = {"min": 0.0, "precision": 2, "step": 5, "options": set()} | options
    return bpy.props.FloatProperty(
        name=f"{name} (m)", description=f"{description}, in metres", default=default, **options
    )
