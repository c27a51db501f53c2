"""The sample scene."""

import bpy

from ..navtools.blender.picking import look_at
from ..samples import build_sample
from .base import ObjectModeOperator


class NAVTOOLS_OT_add_sample(ObjectModeOperator, bpy.types.Operator):
    """Add a new scene with a small level and its nav data, to try things on. Your own scene is not touched"""

    bl_idname = "navtools.add_sample"
    bl_label = "Add Sample Scene"
    bl_options = {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        scene = bpy.data.scenes.new("Nav Sample")
        context.window.scene = scene
        with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            build_sample(context)
        look_at(context, (0, 0, 0), 60)
