"""What the bake needs to know of each triangle that takes more than one tile to tell."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.errors import NavError
from ...geometry.arrays import hash_rows
from ...geometry.shells import Shells, find_shells
from ...geometry.soup import BLOCKS_WALKERS, WALKABLE, Soup
from .patch import CEILING, FLOOR, LID, NOTHING, SLOPE, WALL

FURTHEST = 1e6  # metres from the origin
_CREASE = math.cos(math.radians(15))


@dataclass(frozen=True, eq=False)
class Faces:
    """The triangles that concern walkers, whoever they are."""

    soup: Soup
    shells: Shells
    coordinates: np.ndarray  # (3, V): x, y and z apart, which is faster to gather from
    corners: np.ndarray  # (3, T) welded vertices
    upness: np.ndarray  # (T,) z of the unit normal
    sizes: np.ndarray  # (T,) m²
    creases: np.ndarray  # (3, T) edges at which the surface folds or ends
    hashes: np.ndarray  # (T,) uint64

    @classmethod
    def of(cls, soup: Soup) -> Self:
        concerned = (soup.flags & (WALKABLE | BLOCKS_WALKERS)) > 0
        if not concerned.all():
            soup = soup.select(concerned)
        _check_coordinates(soup)
        shells = find_shells(soup)
        coordinates, corners = np.ascontiguousarray(soup.vertices.T), np.ascontiguousarray(shells.triangles.T)
        (x1, x2), (y1, y2), (z1, z2) = (values[corners[1:]] - values[corners[0]] for values in coordinates)
        normals = np.stack([y1 * z2 - z1 * y2, z1 * x2 - x1 * z2, x1 * y2 - y1 * x2])
        sizes = np.sqrt(np.einsum("it,it->t", normals, normals)) / 2
        normals = (normals / np.maximum(2 * sizes, 1e-30)).astype(np.float32)
        across = shells.across.T
        creases = (across < 0) | (sum(part * part[across] for part in normals) < _CREASE)
        creases &= (corners != corners[[1, 2, 0]]).all(axis=0)

        shell_hashes = hash_rows(shells.facing, *(np.hstack([shells.low, shells.high]).T * shells.bottomless))
        corner_hashes = hash_rows(*coordinates)[corners]
        hashes = hash_rows(*corner_hashes, shell_hashes[shells.shell] + soup.areas)
        return cls(soup, shells, coordinates, corners, normals[2], sizes, creases, hashes)


@dataclass(frozen=True, eq=False)
class Kinds:
    """What the faces are to an agent with some slope limit. The fields are those of a `Patch`."""

    kind: np.ndarray
    beyond: np.ndarray
    ridge: np.ndarray
    area_ends: np.ndarray
    hashes: np.ndarray

    @classmethod
    def of(cls, faces: Faces, least_upness: float) -> Self:
        upness, across, areas = faces.upness, faces.shells.across.T, faces.soup.areas
        kind = np.full(len(upness), WALL, np.int8)
        kind[upness > 0.02] = SLOPE
        kind[upness <= -max(least_upness, 0.5)] = CEILING
        kind[upness >= least_upness] = LID
        kind[(kind == LID) & (faces.soup.flags & WALKABLE > 0)] = FLOOR
        beyond = np.append(kind, np.int8(NOTHING))[across]
        ridge = faces.creases & (kind != FLOOR) & ((beyond == FLOOR) | (across < np.arange(len(kind))))
        _drop_covered_ridges(faces, ridge)
        area_ends = np.zeros(beyond.shape, bool)
        if areas.any():
            area_ends = (kind == FLOOR) & (areas > 0) & ((beyond != FLOOR) | (areas[across] != areas))
        edges = (beyond + 8 * ridge + 16 * area_ends).astype(np.int32)
        hashes = hash_rows(
            faces.hashes + (kind + (edges[0] << 3 | edges[1] << 8 | edges[2] << 13)).astype(np.uint64)
        )
        return cls(kind, beyond, ridge, area_ends, hashes)


def rises(run: np.ndarray, climb: np.ndarray) -> np.ndarray:
    """Which ridges are followed along their length. Lattice lines cut the others often enough."""
    return np.abs(climb) > 0.25 * run


def _drop_covered_ridges(faces: Faces, ridge: np.ndarray) -> None:
    """Only the ends of a level ridge count, and most of those are the ends of rising ones as well."""
    corner, face = np.nonzero(ridge)
    starts, ends = faces.corners[corner, face], faces.corners[(corner + 1) % 3, face]
    x, y, z = faces.coordinates[:, ends] - faces.coordinates[:, starts]
    rising = rises(np.hypot(x, y), z)
    covered = np.zeros(faces.coordinates.shape[1], bool)
    covered[starts[rising]] = covered[ends[rising]] = True
    ridge[corner, face] = rising | ~covered[starts] | ~covered[ends]


def _check_coordinates(soup: Soup) -> None:
    sound = np.abs(soup.vertices) <= FURTHEST
    if sound.all():
        return
    for index in np.flatnonzero(~sound.all(axis=1)[soup.triangles].all(axis=1))[:1]:
        name = soup.object_names[soup.objects[index]]
        if np.isfinite(soup.vertices[soup.triangles[index]]).all():
            raise NavError(f"{name!r} reaches over 1,000 km from the origin. Move it nearer, or ignore it.")
        raise NavError(
            f"{name!r} has vertices that are not numbers (NaN). Delete them, or ignore the object."
        )
