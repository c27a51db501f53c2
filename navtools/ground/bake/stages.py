"""The bake of one tile, stage by stage."""

import numpy as np

from ...core.jobs import Job, Progress, portion
from ..navmesh import find_neighbors
from .covers import find_enclosed
from .cutting import Lines
from .erode import erode
from .ground import Ground, sample_ground
from .lattice import QUANTUM
from .obstacles import block_prisms, join_obstacles
from .open_ground import open_ground
from .outline import in_tile, trace_outline
from .patch import Patch
from .probes import choose_probes, place_landmarks
from .relief import find_relief
from .settings import Markup
from .sheets import find_sheets
from .simplify import simplify
from .surface import Surface
from .tidy import tidy
from .tile import Tile
from .triangulate import TangledSheetsError, triangulate
from .zones import border_lines, cut_and_label, split_labels

_LABEL = "Baking"


def build_tile(patch: Patch, markup: Markup, input_hash: int, ground: Ground | None = None) -> Job[Tile]:
    """`ground` saves sampling the patch again."""
    lattice = patch.lattice
    borders = border_lines(patch, markup)
    surface = None if markup.blocks else open_ground(patch, borders)
    if surface is None:
        ground = ground or (yield from portion(sample_ground(patch), 0, 0.5))
        surface = yield from portion(_free_surface(patch, ground, markup, borders), 0.5, 0.9)
    if surface is None or not len(surface.triangles):
        return Tile.empty(patch.key, input_hash)
    yield Progress(0.9, _LABEL)
    surface, labels = cut_and_label(surface, borders, patch, markup)
    surface, labels = tidy(surface, labels, lattice)

    plan = surface.at.view(np.float64).reshape(-1, 2) + np.multiply(patch.key, lattice.tile_cells)
    vertices = np.column_stack([plan * lattice.cell + lattice.origin, surface.z])
    vertices = np.rint(vertices / QUANTUM) / round(1 / QUANTUM)  # as the asset file will hold them
    triangles = surface.triangles.astype(np.int32)
    neighbors = find_neighbors(triangles).astype(np.int32)
    enclosed = find_enclosed(patch, vertices, triangles, neighbors)
    areas, doors = split_labels(labels)
    return Tile(patch.key, input_hash, vertices, triangles, neighbors, areas, doors, enclosed)


def _free_surface(patch: Patch, ground: Ground, markup: Markup, borders: Lines) -> Job[Surface | None]:
    floors, obstacles, covered = ground.floors, ground.obstacles, np.empty(0, np.intp)
    if markup.blocks:
        sides, covered = block_prisms(floors, patch.key, markup.blocks)
        obstacles = join_obstacles(obstacles, sides)
    clearance = erode(floors, obstacles, covered)
    yield Progress(0.3, _LABEL)
    own = in_tile(floors)
    relief = find_relief(floors)
    outline = trace_outline(floors, clearance, relief, own)
    if not (outline.direction == 0).any():
        return None
    sheets = find_sheets(floors, clearance.free & own, outline)
    probes = choose_probes(floors, clearance, relief, sheets)
    landmarks = place_landmarks(floors, clearance, relief, sheets, borders)
    yield Progress(0.6, _LABEL)
    looseness = np.ones(sheets.count)
    while True:
        try:
            return triangulate(simplify(floors, relief, outline, sheets, looseness), probes, landmarks)
        except TangledSheetsError as error:
            if looseness[error.sheets].min() < 0.01:
                raise
            looseness[error.sheets] /= 5
