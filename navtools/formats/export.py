"""One way in to every export format."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import NavError
from ..core.jobs import Job, Progress
from .asset import Asset, asset_to_json
from .axes import axes_named
from .engines.common import Export
from .engines.detour import export_detour
from .engines.gltf import export_gltf
from .engines.godot import export_godot_resource, export_godot_scene
from .files import FilePath, json_text, write_files


@dataclass(frozen=True)
class Format:
    title: str
    suffixes: tuple[str, ...]  # the first is the usual one
    axes: tuple[str, ...] = ("gltf",)  # that it can be written in


FORMATS = {
    "json": Format("JSON", (".json",), ("blender", "gltf", "unity", "unreal")),
    "godot": Format("Godot", (".tscn", ".tres")),
    "detour": Format("Detour", (".navmesh", ".bin"), ("gltf", "unity")),
    "gltf": Format("glTF", (".glb", ".gltf")),
}
SMALLEST_TILE = 1.0
LARGEST_TILE = 1e6


@dataclass(frozen=True)
class ExportSettings:
    format: str | None = None  # one of FORMATS; None goes by the file's ending, and takes JSON for any other
    axes: str | None = None  # None: the asset's own for JSON, and the engine's own for the rest
    agent: str | None = None  # only this agent's navmesh; None is all
    tile_size: float | None = None  # metres, for Detour; None is as large as Detour allows

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise NavError(
                f"There is no format called {self.format[:40]!r}. Use one of {', '.join(FORMATS)}."
            )
        if self.axes is not None:
            axes_named(self.axes)
        if self.tile_size is not None and not SMALLEST_TILE <= self.tile_size <= LARGEST_TILE:
            raise NavError(
                f"Tile size must be from {SMALLEST_TILE:g} to {LARGEST_TILE:,.0f} m, not {self.tile_size:g} m"
            )

    def format_for(self, path: FilePath) -> str:
        """The format in which this file would be written. Refuses settings that do not go with it."""
        suffix = Path(path).suffix.lower()
        name = self.format or next(
            (name for name, each in FORMATS.items() if suffix in each.suffixes), "json"
        )
        chosen = FORMATS[name]
        if self.axes is not None and self.axes not in chosen.axes:
            raise NavError(
                f"{chosen.title} files have Y up, so they cannot be in {self.axes} axes. "
                f"Leave the axes out, or use {' or '.join(chosen.axes)}."
            )
        if self.tile_size is not None and name != "detour":
            raise NavError(
                f"{chosen.title} files have no tiles. Leave the tile size out, or export for Detour."
            )
        return name


def export_job(asset: Asset, path: FilePath, settings: ExportSettings) -> Job[Export]:
    """Make the files' contents, without touching the disk."""
    name, path = settings.format_for(path), Path(path)
    if settings.agent is not None:
        first = asset.navmesh().agent.name
        checks = (check for check in asset.checks if check.flies or (check.agent or first) == settings.agent)
        asset = replace(asset, navmeshes=(asset.navmesh(settings.agent),), checks=tuple(checks))
    yield Progress(0.0, "Exporting")
    if name == "json":
        return Export({path: json_text(asset_to_json(asset, settings.axes))})
    as_scene = name == "godot" and path.suffix.lower() != ".tres"
    if not asset.navmeshes and not (as_scene and asset.sky.network.waypoints):
        raise NavError(
            f"There is no navmesh to export for {FORMATS[name].title}. Bake one, or export as JSON."
        )
    if as_scene:
        return (yield from export_godot_scene(asset, path))
    if name == "godot":
        return (yield from export_godot_resource(asset.navmeshes, path))
    if name == "gltf":
        return (yield from export_gltf(asset.navmeshes, path))
    return (yield from export_detour(asset.navmeshes, path, settings.tile_size, settings.axes or "gltf"))


def export_files(asset: Asset, path: FilePath, settings: ExportSettings) -> Job[Export]:
    """Write all of the files, or none."""
    export = yield from export_job(asset, path, settings)
    write_files(export.files)
    return export
