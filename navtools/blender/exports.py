"""The exports that a scene remembers, in `scene.navtools_export`, and running them again."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, PointerProperty, StringProperty

from ..core.errors import NavError
from ..core.jobs import Job, drain, portion
from ..formats.asset import Asset
from ..formats.engines.common import Export
from ..formats.export import FORMATS, ExportSettings, export_job
from ..formats.files import check_writable, write_files
from . import events
from .sections import scene_to_asset
from .units import as_typed, metres_property, switch

_AXES = [
    ("blender", "Blender", "Z up, right-handed, in metres", 0),
    ("gltf", "glTF, Godot, three.js", "Y up, right-handed, in metres", 1),
    ("unity", "Unity", "Y up, left-handed, in metres", 2),
    ("unreal", "Unreal", "Z up, left-handed, in centimetres", 3),
]
_DETOUR_AXES = [("gltf", "Detour", "Y up, right-handed, in metres", 0), _AXES[2]]
_FORMATS = [
    ("json", "JSON", "Everything, for your own loader and for the flight add-on", 0),
    ("godot", "Godot", "A scene (.tscn), or a bare NavigationMesh (.tres)", 1),
    ("detour", "Detour", "A tile set for Detour, recast-navigation-js, recast4j and DotRecast", 2),
    ("gltf", "glTF", "A plain mesh, for three-pathfinding, Yuka and others", 3),
]
# From Blender 4.5 on, a path that starts with // is shown in red unless the property says this.
RELATIVE_PATHS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

# What the settings of each format are called, in a target and in an export operator alike.
OPTIONS = {"json": ("axes",), "godot": (), "detour": ("detour_axes", "tile_size"), "gltf": ()}


class JsonOptions:
    axes: EnumProperty(name="Axes", description="The axes and units of the file", items=_AXES, options=set())


class DetourOptions:
    detour_axes: EnumProperty(
        name="Axes", description="The axes of the tile set", items=_DETOUR_AXES, options=set()
    )
    tile_size: metres_property(
        "Tile Size",
        "0 takes the largest tiles that Detour allows, so that long links survive. Their width",
        0,
    )


class NavtoolsExportTarget(JsonOptions, DetourOptions, bpy.types.PropertyGroup):
    format: EnumProperty(name="Format", description="The kind of file", items=_FORMATS, options=set())
    filepath: StringProperty(
        name="File",
        description="The file to write; // stands for the folder of the .blend",
        subtype="FILE_PATH",
        options=RELATIVE_PATHS,
    )
    enabled: switch("Enabled", "Write this file in Export Again and on save", True)


class NavtoolsExport(bpy.types.PropertyGroup):
    targets: CollectionProperty(type=NavtoolsExportTarget)
    on_save: switch("Export on Save", "Export again every time that the .blend is saved")


@dataclass(frozen=True)
class Target:
    path: Path
    settings: ExportSettings


@dataclass(frozen=True)
class Report:
    summary: str
    warnings: tuple[str, ...] = ()
    failed: bool = False


last_reports: dict[int, Report] = {}  # by the scene's session_uid


def read_target(name: str, source: Any) -> Target:
    """From a stored target or an export operator."""
    if source.filepath.startswith("//") and not bpy.data.filepath:
        raise NavError(f"{source.filepath} lies beside the .blend, which has no folder yet. Save it first.")
    path = Path(bpy.path.abspath(source.filepath))
    # A .blend from elsewhere must not be able to overwrite just any file when it is saved.
    if path.suffix.lower() not in (suffixes := FORMATS[name].suffixes):
        raise NavError(
            f"The {FORMATS[name].title} export is set to write {source.filepath!r}. "
            f"Give it a file whose name ends in {' or '.join(suffixes)}."
        )
    check_writable(path)
    if name == "detour":
        return Target(
            path, ExportSettings(name, source.detour_axes, tile_size=as_typed(source.tile_size) or None)
        )
    return Target(path, ExportSettings(name, source.axes if name == "json" else None))


def stored_targets(scene: bpy.types.Scene) -> list[Target]:
    targets = [read_target(each.format, each) for each in scene.navtools_export.targets if each.enabled]
    if not targets:
        raise NavError("The scene has no export to repeat. Export once from File > Export > Nav Data.")
    return targets


def find_target(scene: bpy.types.Scene, name: str) -> NavtoolsExportTarget | None:
    return next((each for each in scene.navtools_export.targets if each.format == name), None)


def remember(scene: bpy.types.Scene, name: str, source: Any) -> None:
    """The scene keeps the latest export in each format."""
    if scene.library:
        return
    target = find_target(scene, name) or scene.navtools_export.targets.add()
    target.format, target.enabled, target.filepath = name, True, _relative(source.filepath)
    for option in OPTIONS[name]:
        setattr(target, option, getattr(source, option))


def _relative(filepath: str) -> str:
    """So that the export follows a project that is moved, or checked out elsewhere."""
    if filepath.startswith("//"):
        return filepath
    absolute = str(Path(filepath).absolute())
    try:
        return bpy.path.relpath(absolute).replace("\\", "/") if bpy.data.filepath else absolute
    except ValueError:  # it is on another drive
        return absolute


def export_scene(context: bpy.types.Context, targets: Sequence[Target]) -> Job[Export]:
    """Reads the scene at once. The job writes every target's files, or none."""
    warnings: list[str] = []
    return _write_all(scene_to_asset(context, warnings.append), targets, warnings)


def _write_all(asset: Asset, targets: Sequence[Target], warnings: list[str]) -> Job[Export]:
    files: dict[Path, bytes | str] = {}
    for index, target in enumerate(targets):
        job = export_job(asset, target.path, target.settings)
        export = yield from portion(job, index / len(targets), (index + 1) / len(targets))
        for path in export.files.keys() & files.keys():
            raise NavError(f"Two exports would both write {path}. Give one of them another name.")
        files |= export.files
        warnings += export.warnings
    write_files(files)
    return Export(files, tuple(dict.fromkeys(warnings)))


def note_export(scene: bpy.types.Scene, export: Export) -> Report:
    report = last_reports[scene.session_uid] = Report(
        f"Exported {', '.join(path.name for path in export.files)}", export.warnings
    )
    return report


@events.on_saved
def _export_on_save(_scene: bpy.types.Scene) -> None:
    for scene in bpy.data.scenes:
        if scene.navtools_export.on_save and not scene.library:
            _announce(_export_quietly(scene))


def _export_quietly(scene: bpy.types.Scene) -> Report:
    view_layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    try:
        with bpy.context.temp_override(scene=scene, view_layer=view_layer):
            return note_export(scene, drain(export_scene(bpy.context, stored_targets(scene))))
    except NavError as error:
        report = last_reports[scene.session_uid] = Report(f"Saved, but not exported. {error}", failed=True)
        return report


def _announce(report: Report) -> None:
    """A save has no operator of ours to report through, and the sidebar may be closed."""
    lines = [report.summary] if report.failed else report.warnings
    for line in lines:
        print(f"navtools: {line}", file=sys.stderr)
    events.redraw()
    if not lines or bpy.app.background:
        return

    def draw(menu: bpy.types.UIPopupMenu, _context: bpy.types.Context) -> None:
        for line in lines:
            for piece in textwrap.wrap(line, 90):
                menu.layout.label(text=piece, translate=False)

    manager = bpy.context.window_manager
    with bpy.context.temp_override(window=bpy.context.window or manager.windows[0]):
        manager.popup_menu(draw, title="Nav Data: Export on Save", icon="ERROR")


def register() -> None:
    bpy.types.Scene.navtools_export = PointerProperty(type=NavtoolsExport)


def unregister() -> None:
    del bpy.types.Scene.navtools_export
    last_reports.clear()
