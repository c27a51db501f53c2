"""All that one agent's navmesh is made from, besides the level: read from the scene, then plain data."""

from collections.abc import Container
from dataclasses import dataclass, field, replace

import bpy

from ...core.jobs import Job, Progress
from ...geometry.soup import Soup
from ...ground.bake.settings import BakeSettings, Markup
from ...ground.links import attach_links
from ...ground.markup import DEFAULT_AREA, AreaType, Door, Link, Point
from ...ground.navmesh import NavMesh, merge_area_types
from ...ground.seeds import keep_reachable
from ...voxels.mesh import SURFACE_NAME
from .. import voxel_world
from ..reading import read_soup_job, source_objects
from ..units import as_typed
from . import obstacles, sectors
from .settings import BODY_FIELDS, agent_profiles, bake_settings, check_profiles

# A change to a nav object of one of these kinds has the plans read again.
PLAN_KINDS = {obstacles.KIND, sectors.KIND}


@dataclass(frozen=True, eq=False)
class BakePlan:
    settings: BakeSettings
    markup: Markup = field(default_factory=Markup)
    carved_markup: Markup | None = None  # with the obstacles that stay out of exports, if there are any
    area_types: tuple[AreaType, ...] = (DEFAULT_AREA,)
    doors: tuple[Door, ...] = ()
    links: tuple[Link, ...] = ()
    seeds: dict[str, Point] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()  # markup that had to be left out

    @property
    def finish(self) -> tuple[object, ...]:
        """What is applied after the tiles are joined, for comparing."""
        bounds = [(each.outline.tolist(), each.bottom, each.top) for each in self.markup.bounds]
        return self.settings, bounds, self.area_types, self.doors, self.links, self.seeds, self.warnings


def read_plans(context: bpy.types.Context, **overrides: float | None) -> dict[int, BakePlan]:
    """By agent key, in the order of the list. Overrides are those of `bake_settings`."""
    scene = context.scene
    check_profiles(scene)
    context.view_layer.update()
    frozen, passing = obstacles.read_obstacles(context)
    markup = Markup(blocks=frozen, bounds=sectors.read_bounds(context))
    carved = replace(markup, blocks=markup.blocks + passing) if passing else None
    area_types = read_area_types(scene)
    plans = {}
    for profile in agent_profiles(scene):
        settings = bake_settings(profile, **overrides)
        if overrides.get("cell") is None:
            settings = sectors.with_own_cell(scene, settings)
        plans[profile.key] = BakePlan(settings, markup, carved, area_types)
    return plans


def read_area_types(scene: bpy.types.Scene) -> tuple[AreaType, ...]:
    """Numbered as in a soup."""
    named = [
        AreaType(area.name, as_typed(area.cost), tuple(map(as_typed, area.colour)))  # type: ignore[arg-type]
        for area in scene.navtools.areas
    ]
    return (DEFAULT_AREA, *named)


def level_objects(context: bpy.types.Context) -> list[bpy.types.Object] | None:
    """What is baked; None is everything. A selection counts as it was at the last bake."""
    ground = context.scene.navtools_ground
    if ground.source == "SELECTED" and ground.selection:
        return [each.object for each in ground.selection if each.object]
    return None if ground.source == "VOXELS" else source_objects(context, ground.source, ground.collection)


def level_reading(
    context: bpy.types.Context, objects: list[bpy.types.Object] | None, names: Container[str] | None = None
) -> Job[Soup]:
    """Read these objects, or the voxel surface if that is the source. `names` narrows it to what changed."""
    if context.scene.navtools_ground.source == "VOXELS":
        if names is None or SURFACE_NAME in names:
            return voxel_world.surface_job(context.scene)
        objects = []
    elif names is not None:
        objects = [
            obj for obj in (context.scene.objects if objects is None else objects) if obj.name_full in names
        ]
    return read_soup_job(context, objects)


def finish_baked(navmesh: NavMesh, plan: BakePlan) -> Job[tuple[NavMesh, list[str]]]:
    """Give joined tiles their area types, doors and links, and keep what the seeds reach."""
    navmesh = replace(navmesh, area_types=plan.area_types, door_states=plan.doors)
    return (yield from _linked_and_seeded(navmesh, plan))


def finish_modelled(navmesh: NavMesh, plan: BakePlan) -> Job[tuple[NavMesh, list[str]]]:
    """A converted or imported navmesh keeps what it came with, and takes the profile's name and body."""
    body = {name: getattr(plan.settings.agent, name) for name in ("name", *BODY_FIELDS)}
    navmesh = navmesh.with_area_types(merge_area_types([plan.area_types, navmesh.area_types]))
    return (yield from _linked_and_seeded(replace(navmesh, agent=replace(navmesh.agent, **body)), plan))


def _linked_and_seeded(navmesh: NavMesh, plan: BakePlan) -> Job[tuple[NavMesh, list[str]]]:
    warnings = list(plan.warnings)
    if plan.links:
        yield Progress(1.0, "Attaching links")
        navmesh, more = attach_links(navmesh, plan.links)
        warnings += more
    if plan.seeds:
        yield Progress(1.0, "Following seeds")
        navmesh, more = keep_reachable(navmesh, plan.seeds)
        warnings += more
    return navmesh, warnings
