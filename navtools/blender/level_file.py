"""Opens a level for the command line: a .blend with its scripts off, or anything that Blender imports."""

import math
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from .. import blender
from ..core.errors import NavError
from ..formats.damage import obj_doubts
from ..formats.levels import (
    GLTF_SUFFIXES,
    LEVEL_SUFFIXES,
    USD_SUFFIXES,
    fbx_up,
    importable,
    is_text_fbx,
    refuse_placeholder,
)
from . import registry
from .properties import check_version
from .tags import name_matcher
from .units import metres_per_unit

LEAST_SCALE, MOST_SCALE = 1e-5, 1e5  # what Blender's Unit Scale holds


def open_level(
    path: str | Path,
    up: str | None = None,
    scale: float = 1.0,
    exclude: Sequence[str] = (),
    warn: Callable[[str], None] = lambda _warning: None,
) -> bpy.types.Context:
    """Replace the current file with the level. `up` is "y" or "z", the file's own up axis."""
    path = Path(path)
    if not LEAST_SCALE <= scale <= MOST_SCALE:
        raise NavError(
            f"The scale must be from {LEAST_SCALE:.5f} to {MOST_SCALE:,.0f}, not {scale:g}. "
            "Use 0.01 for a level in centimetres."
        )
    if not os.path.isfile(path):
        raise NavError(f"There is no level file at {path}. Check the path.")
    if path.suffix.lower() not in LEVEL_SUFFIXES:
        raise NavError(f"{path.name} is not a kind of level that can be read. Use {_listed(LEVEL_SUFFIXES)}.")
    refuse_placeholder(path)
    if not hasattr(bpy.types.Scene, "navtools"):
        registry.register(blender)
    try:
        doubts = _load(path.absolute())
    except RuntimeError as error:
        reason = (str(error).strip().splitlines() or ["no reason given"])[-1].removeprefix("Error: ")
        raise NavError(f"Blender cannot read {path.name} ({reason}). Export or save it again.") from error
    context = bpy.context
    check_version(context.scene)
    for doubt in doubts:
        warn(doubt)
    if up and up.lower() != _imported_up(path):
        _turn(context.scene, 90 if up.lower() == "y" else -90)
    if scale != 1:
        units = context.scene.unit_settings
        units.scale_length, units.system = metres_per_unit(context.scene) * scale, "METRIC"
    for name in exclude:
        _exclude(name, path)
    context.view_layer.update()
    return context


def _load(path: Path) -> list[str]:
    """Returns what is doubtful about the file."""
    suffix = path.suffix.lower()
    if suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
        return []
    bpy.ops.wm.read_homefile(use_empty=True)
    with tempfile.TemporaryDirectory(prefix="navtools-") as folder:
        source = importable(path, Path(folder))
        if "FINISHED" not in _importer(path)(filepath=str(source)):
            raise RuntimeError("its importer gave up")
        meshes, doubts = bpy.data.meshes, []
        faces = sum(len(mesh.polygons) for mesh in meshes)
        if suffix == ".obj":
            used = sum(len(mesh.vertices) for mesh in meshes if mesh.polygons or mesh.edges)
            doubts = obj_doubts(path.name, source.read_bytes(), used, faces)
    if suffix in USD_SUFFIXES:
        _refuse_missing_layers(path)
    if not faces and not bpy.data.curves:
        raise NavError(f"{path.name} holds no geometry. Check that it is the right file and is complete.")
    return doubts


def _importer(path: Path) -> Callable[..., set[str]]:
    suffix = path.suffix.lower()
    if suffix == ".fbx" and is_text_fbx(path):
        if bpy.app.version < (4, 5):
            raise NavError(f"{path.name} is an ASCII FBX, which needs bpy 4.5. Export it as a binary FBX.")
        return bpy.ops.wm.fbx_import
    importers = {
        ".obj": bpy.ops.wm.obj_import,
        ".ply": bpy.ops.wm.ply_import,
        ".stl": bpy.ops.wm.stl_import,
        ".fbx": bpy.ops.import_scene.fbx,
        ".glb": bpy.ops.import_scene.gltf,
        ".gltf": bpy.ops.import_scene.gltf,
    }
    return importers.get(suffix, bpy.ops.wm.usd_import)


def _imported_up(path: Path) -> str:
    """The axis that the importer took for up. FBX and USD files state their own."""
    suffix = path.suffix.lower()
    if suffix in USD_SUFFIXES:
        return _usd_up(path)
    if suffix == ".fbx":
        return fbx_up(path)
    return "y" if suffix in (".obj", *GLTF_SUFFIXES) else "z"


def _usd_stage(path: Path) -> Any:
    """None before bpy 4.4, which keeps its USD library to itself."""
    if not hasattr(bpy.utils, "expose_bundled_modules"):
        return None
    bpy.utils.expose_bundled_modules()
    from pxr import Usd

    return Usd.Stage.Open(str(path))


def _usd_up(path: Path) -> str:
    if (stage := _usd_stage(path)) is None:
        raise NavError("With USD files, --up needs bpy 4.4 or later. Leave it out, and the file's own holds.")
    return str(stage.GetMetadata("upAxis")).lower()


def _refuse_missing_layers(path: Path) -> None:
    stage = _usd_stage(path)
    for error in stage.GetCompositionErrors() if stage else ():
        if missing := re.match(r"Could not (?:open asset|load sublayer) @(.*?)@", str(error)):
            raise NavError(
                f"{path.name} refers to {missing[1]}, which cannot be read, so part of the level is unknown. "
                "Restore that file, or remove the reference."
            )


def _turn(scene: bpy.types.Scene, degrees: float) -> None:
    """Stand the level up by a parent, which also holds for animated objects."""
    pivot = bpy.data.objects.new("Up Axis", None)
    pivot.matrix_basis = Matrix.Rotation(math.radians(degrees), 4, "X")
    for obj in scene.objects:
        if obj.parent is None:
            obj.parent = pivot
            obj.matrix_parent_inverse.identity()
    scene.collection.objects.link(pivot)


def _exclude(name: str, path: Path) -> None:
    everything = [*bpy.data.objects, *bpy.data.collections]
    matcher = name_matcher(name)
    found = [each for each in everything if each.name == name] or [
        each for each in everything if matcher and matcher.match(each.name)
    ]
    if not found:
        names = _listed({obj.name for obj in bpy.data.objects[:8]}, "and")
        raise NavError(f"{path.name} has no object or collection named '{name}' to exclude. It has {names}.")
    for target in found:
        if isinstance(target, bpy.types.Collection):
            members = list(target.all_objects)
        else:  # importers turn groups into empties
            members = list(target.children_recursive) if target.type == "EMPTY" else []
        for each in (target, *members):
            each.navtools.role = "IGNORE"
            for entry in bpy.context.scene.navtools.local_tags:
                if entry.target == each:
                    entry.role = "IGNORE"


def _listed(names: set[str], last: str = "or") -> str:
    *others, final = sorted(names) or ["nothing"]
    return f"{', '.join(others)} {last} {final}" if others else final
