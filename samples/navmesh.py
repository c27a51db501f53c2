"""The sample's navmesh, and a path from the yard to the roof of the keep."""

import bpy

ORDER = 50


def add_to_sample(context: bpy.types.Context) -> None:
    bpy.ops.navtools.bake()
    bpy.ops.navtools.find_path(start=(-16, -12, 0), goal=(-8, 8, 6.4))
    context.scene.navtools_ground.auto_rebake = True
