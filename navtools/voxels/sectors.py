"""Joining the voxels of neighbouring sectors."""

from collections.abc import Iterable

import numpy as np

from .grid import Grid
from .store import EMPTY, Voxels, compact


def join_voxels(sectors: Iterable[Voxels]) -> tuple[Voxels, ...]:
    """One world for each grid. In a chunk that two sectors know, a cell is solid if it is in either."""
    worlds: dict[Grid, Voxels] = {}
    for sector in sectors:
        world = worlds.setdefault(sector.grid, Voxels(sector.grid))
        materials = np.array([EMPTY, *map(world.material, sector.material_names[1:])], np.uint16)
        for coord, chunk in sector.chunks.items():
            cells = materials[chunk]
            if coord in world.chunks:
                cells = np.where(world.cells(coord) == EMPTY, cells, world.cells(coord))
            world.put(coord, compact(cells))
    return tuple(worlds.values())
