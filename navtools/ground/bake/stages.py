"""The bake of one tile, stage by stage."""

from dataclasses import dataclass

import numpy as np

from ...core.jobs import Job, Progress
from ..navmesh import find_neighbors
from .covers import find_enclosed
from .erode import erode
from .floors import Floors, find_floors
from .lattice import QUANTUM
from .obstacles import Obstacles, block_prisms, find_obstacles, join_obstacles
from .outline import in_tile, trace_outline
from .patch import Patch
from .relief import find_relief
from .samples import take_samples
from .settings import Markup
from .sheets import find_sheets
from .simplify import simplify
from .tile import Tile, label_pieces
from .triangulate import Surface, TangledSheetsError, choose_probes, triangulate
from .walls import find_dead_ends

_LABEL = "Baking"


@dataclass(frozen=True, eq=False)
class Ground:
    """All that a tile takes from the level's triangles. Markup comes after."""

    floors: Floors
    obstacles: Obstacles


def sample_ground(patch: Patch) -> Job[Ground]:
    samples = take_samples(patch)
    floors, headroom = find_floors(samples, patch.lattice)
    yield Progress(0.4, _LABEL)
    dead_ends = find_dead_ends(patch, samples, floors, headroom)
    yield Progress(0.8, _LABEL)
    return Ground(floors, find_obstacles(patch, floors, dead_ends))


def build_tile(patch: Patch, ground: Ground, markup: Markup, input_hash: int) -> Job[Tile]:
    lattice = patch.lattice
    surface = yield from _free_surface(patch, ground, markup)
    if surface is None:
        return Tile.empty(patch.key, input_hash)
    plan = surface.at.view(np.float64).reshape(-1, 2) + np.multiply(patch.key, lattice.tile_cells)
    vertices = np.rint(np.column_stack([plan * lattice.cell + lattice.origin, surface.z]) / QUANTUM) / round(
        1 / QUANTUM
    )
    triangles = surface.triangles
    areas, doors = np.zeros(len(triangles), np.uint8), np.full(len(triangles), -1, np.int32)
    neighbors = find_neighbors(triangles)
    enclosed = find_enclosed(patch, vertices[triangles], label_pieces(neighbors)[0])
    return Tile(
        patch.key,
        input_hash,
        vertices,
        triangles.astype(np.int32),
        neighbors.astype(np.int32),
        areas,
        doors,
        enclosed,
    )


def _free_surface(patch: Patch, ground: Ground, markup: Markup) -> Job[Surface | None]:
    floors, obstacles, covered = ground.floors, ground.obstacles, np.empty(0, np.intp)
    if markup.blocks:
        sides, covered = block_prisms(floors, patch.key, markup.blocks)
        obstacles = join_obstacles(obstacles, sides)
    clearance = erode(floors, obstacles, covered)
    yield Progress(0.3, _LABEL)
    own = in_tile(floors)
    relief = find_relief(floors)
    outline = trace_outline(floors, clearance, relief, own)
    if not np.isin(outline.direction, (0, 2)).any():
        return None
    sheets = find_sheets(floors, clearance.free & own, outline)
    probes = choose_probes(floors, clearance, relief, sheets)
    yield Progress(0.6, _LABEL)
    looseness = np.ones(sheets.count)
    while True:
        try:
            return triangulate(simplify(floors, relief, outline, sheets, looseness), probes)
        except TangledSheetsError as error:
            if looseness[error.sheets].min() < 0.01:
                raise
            looseness[error.sheets] /= 5
