"""File > Export, and exporting again."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..navtools.blender import exports
from ..navtools.core.jobs import Job
from ..navtools.formats.engines.common import Export
from ..navtools.formats.export import FORMATS
from .base import JobOperator, NavOperator


class ExportJob(JobOperator):
    bl_options = {"REGISTER"}

    def finish(self, context: bpy.types.Context, result: Export) -> None:
        report = exports.note_export(context.scene, result)
        self.report({"INFO"}, report.summary)
        self.warn(*report.warnings)  # last, since the status bar shows only the last


class ExportToFile(ExportJob):
    """Asks for a file, exports in `format`, and has the scene remember it."""

    bl_options = {"UNDO"}
    format: Any
    suffix = ""  # if not the format's usual one
    layout: Any
    options: Any

    filepath: StringProperty(
        name="File", description="The file to write", subtype="FILE_PATH", options=exports.RELATIVE_PATHS
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if stored := exports.find_target(context.scene, self.format):
            self.filepath = bpy.path.abspath(stored.filepath)
            for option in exports.OPTIONS[self.format]:
                setattr(self, option, getattr(stored, option))
        else:
            blend = Path(bpy.data.filepath or "untitled.blend")
            self.filepath = str(
                blend.with_name(f"{blend.stem}_nav")
            )  # not the name of the level's own export
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        """Give the name the format's ending."""
        path, suffixes = Path(self.filepath), FORMATS[self.format].suffixes
        if not path.name or path.suffix.lower() in ((self.suffix,) if self.suffix else suffixes):
            return False
        stem = self.filepath.removesuffix(path.suffix) if path.suffix.lower() in suffixes else self.filepath
        self.filepath = stem + (self.suffix or suffixes[0])
        return True

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        for option in exports.OPTIONS[self.format]:
            self.layout.prop(self, option)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.options.is_invoke and not bpy.app.background:
            return super().invoke(context, None)
        return super().execute(context)

    def job(self, context: bpy.types.Context) -> Job[Export]:
        if not Path(self.filepath).suffix:
            self.check(context)
        return exports.export_scene(context, [exports.read_target(self.format, self)])

    def finish(self, context: bpy.types.Context, result: Export) -> None:
        exports.remember(context.scene, self.format, self)
        super().finish(context, result)

    def cancel(self, context: bpy.types.Context) -> None:
        if hasattr(self, "_task"):  # closing the file browser cancels too
            super().cancel(context)


def _shown_files(pattern: str) -> Any:
    return StringProperty(default=pattern, options={"HIDDEN"})


class NAVTOOLS_OT_export_json(exports.JsonOptions, ExportToFile, bpy.types.Operator):
    """Write all of the scene's nav data as one JSON asset, for your own loader or the flight add-on"""

    bl_idname = "navtools.export_json"
    bl_label = "Export JSON"
    format = "json"
    filter_glob: _shown_files("*.json")


class NAVTOOLS_OT_export_godot(ExportToFile, bpy.types.Operator):
    """Write a Godot 4 scene with every agent's regions, doors and links, and the sky-roads"""

    bl_idname = "navtools.export_godot"
    bl_label = "Export Godot Scene"
    format, suffix = "godot", ".tscn"
    filter_glob: _shown_files("*.tscn")


class NAVTOOLS_OT_export_godot_mesh(ExportToFile, bpy.types.Operator):
    """Write a bare Godot 4 NavigationMesh for each agent, without costs, doors or links"""

    bl_idname = "navtools.export_godot_mesh"
    bl_label = "Export Godot NavigationMesh"
    format, suffix = "godot", ".tres"
    filter_glob: _shown_files("*.tres")


class NAVTOOLS_OT_export_detour(exports.DetourOptions, ExportToFile, bpy.types.Operator):
    """Write a tile set for each agent, for Detour, recast-navigation-js, recast4j and DotRecast"""

    bl_idname = "navtools.export_detour"
    bl_label = "Export Detour Tile Set"
    format = "detour"
    filter_glob: _shown_files("*.navmesh;*.bin")


class NAVTOOLS_OT_export_gltf(ExportToFile, bpy.types.Operator):
    """Write a plain mesh for each agent, for three-pathfinding, Yuka and whatever else takes one"""

    bl_idname = "navtools.export_gltf"
    bl_label = "Export glTF Mesh"
    format = "gltf"
    filter_glob: _shown_files("*.glb;*.gltf")


class NAVTOOLS_OT_export_again(ExportJob, bpy.types.Operator):
    """Write the scene's ticked exports again, with the same settings"""

    bl_idname = "navtools.export_again"
    bl_label = "Export Again"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        targets = context.scene.navtools_export.targets
        reason = "Tick an export first" if targets else "Export once first"
        return cls.unless(not any(target.enabled for target in targets), reason)

    def job(self, context: bpy.types.Context) -> Job[Export]:
        return exports.export_scene(context, exports.stored_targets(context.scene))


class NAVTOOLS_OT_forget_export(NavOperator, bpy.types.Operator):
    """Stop repeating this export. Its files stay"""

    bl_idname = "navtools.forget_export"
    bl_label = "Forget Export"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(min=0, options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        settings = context.scene.navtools_export
        if self.index < len(settings.targets):
            settings.targets.remove(self.index)
        if not settings.targets:
            settings.on_save = False


class NAVTOOLS_MT_export(bpy.types.Menu):
    """Write the scene's nav data for an engine"""

    bl_label = "Nav Data"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for operator, text in (
            (NAVTOOLS_OT_export_godot, "Godot Scene (.tscn)"),
            (NAVTOOLS_OT_export_godot_mesh, "Godot NavigationMesh (.tres)"),
            (NAVTOOLS_OT_export_detour, "Detour Tile Set (.navmesh)"),
            (NAVTOOLS_OT_export_gltf, "glTF Mesh (.glb)"),
            (NAVTOOLS_OT_export_json, "JSON (.json)"),
        ):
            self.layout.operator(operator.bl_idname, text=text)


def _menu_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.menu(NAVTOOLS_MT_export.__name__)


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)
