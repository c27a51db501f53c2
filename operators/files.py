"""File > Export and File > Import, for the JSON asset."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..navtools.blender.sections import asset_to_scene, scene_to_asset
from ..navtools.formats.asset import load_asset, save_asset
from .base import NavOperator, ObjectModeOperator

AXES_ITEMS = [
    ("blender", "Blender", "Z up, right-handed, in metres", 0),
    ("gltf", "glTF, Godot, three.js", "Y up, right-handed, in metres", 1),
    ("unity", "Unity", "Y up, left-handed, in metres", 2),
    ("unreal", "Unreal", "Z up, left-handed, in centimetres", 3),
]


class NAVTOOLS_OT_export_json(NavOperator, bpy.types.Operator, ExportHelper):
    """Write the scene's nav data as one JSON asset"""

    bl_idname = "navtools.export_json"
    bl_label = "Export Nav Data"
    bl_options = {"REGISTER"}
    filename_ext = ".json"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    axes: EnumProperty(name="Axes", description="The axes and units of the file", items=AXES_ITEMS)

    def run(self, context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        warnings: list[str] = []
        save_asset(scene_to_asset(context, warnings.append), path, self.axes)
        self.report({"INFO"}, f"Exported {path.name}")
        self.warn(*warnings)


class NAVTOOLS_OT_import_json(ObjectModeOperator, bpy.types.Operator, ImportHelper):
    """Read a JSON asset into the scene, in whichever axes it was written"""

    bl_idname = "navtools.import_json"
    bl_label = "Import Nav Data"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        asset_to_scene(context, load_asset(path), self.warn)


def _export_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(NAVTOOLS_OT_export_json.bl_idname, text="Nav Data (.json)")


def _import_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(NAVTOOLS_OT_import_json.bl_idname, text="Nav Data (.json)")


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)
    bpy.types.TOPBAR_MT_file_import.append(_import_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_entry)
    bpy.types.TOPBAR_MT_file_import.remove(_import_entry)
