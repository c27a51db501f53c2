"""Which triangles of a soup hang together, and which of those enclose a solid.

Each object is welded by itself, so its shells never depend on the rest of the level.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import bounds_by_group, connected_components, hash_rows, renumber, run_starts
from .soup import Soup

WELD = 1e-4  # metres


@dataclass(frozen=True, eq=False)
class Shells:
    triangles: np.ndarray  # (T, 3): the soup's triangles, with coincident vertices sharing one index
    across: np.ndarray  # (T, 3): the one triangle that continues the surface over edge i, i + 1; or -1
    shell: np.ndarray  # (T,): each triangle's shell
    facing: np.ndarray  # (S,) int8: 1 closed and facing out, -1 closed and facing in, 0 open or flat
    bottomless: np.ndarray  # (S,) bool: faces out and is open only underneath, as most props are
    low: np.ndarray  # (S, 3) bounds
    high: np.ndarray


def solid_signs(facing: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """`facing` without the inward shells that no solid surrounds. A skybox must not cancel a crate.

    A point is in a solid if, of the faces above it whose shells have a sign, more point up than down.
    """
    signs = facing.copy()
    solid_low, solid_high = low[facing > 0] - WELD, high[facing > 0] + WELD
    for room in np.flatnonzero(facing < 0):
        if not ((solid_low <= low[room]) & (solid_high >= high[room])).all(axis=1).any():
            signs[room] = 0
    return signs


def find_shells(soup: Soup) -> Shells:
    """The soup's vertices must be finite."""
    count = len(soup)
    if not count:
        nothing, no_bounds = np.empty(0, np.int8), np.empty((0, 3))
        return Shells(soup.triangles, soup.triangles, nothing, nothing, nothing > 0, no_bounds, no_bounds)
    triangles = _weld(soup)
    starts, ends = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    first, second, loose = _pair_edges(starts, ends, soup.triangles)
    across = np.full(3 * count, -1, np.int32)
    across[first], across[second] = second // 3, first // 3

    joins = _join_crowded_edges(starts, ends, loose)
    labels = connected_components(count, np.r_[first, joins[0]] // 3, np.r_[second, joins[1]] // 3)
    shell, shell_count = renumber(labels)
    a, b, c = (soup.vertices[triangles[:, corner]] for corner in range(3))
    low, high = bounds_by_group(shell, np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c))

    # Measured from each shell's base, which also gives the volume under a bottomless one.
    plan_areas = (b[:, 0] - a[:, 0]) * (c[:, 1] - a[:, 1]) - (b[:, 1] - a[:, 1]) * (c[:, 0] - a[:, 0])
    heights = (a[:, 2] + b[:, 2] + c[:, 2]) / 3 - low[shell, 2]
    volumes = np.bincount(shell, plan_areas * heights / 2, shell_count)
    solid = np.abs(volumes) > 1e-6 * np.prod(high - low, axis=1) + 1e-12

    rim = _unbalanced(
        loose, hash_rows(_edge_keys(starts[loose], ends[loose]), shell[loose // 3]), starts, ends
    )
    closed = np.bincount(shell[rim // 3], minlength=shell_count) == 0
    flat_rim = _has_flat_rim(soup.vertices[starts[rim]], soup.vertices[ends[rim]], shell[rim // 3], low, high)
    facing = (np.sign(volumes) * (closed & solid)).astype(np.int8)
    return Shells(
        triangles, across.reshape(-1, 3), shell, facing, flat_rim & solid & (volumes > 0), low, high
    )


def _weld(soup: Soup) -> np.ndarray:
    owners = np.full(len(soup.vertices), -1)
    owners[soup.triangles] = soup.objects[:, None]
    used = np.flatnonzero(owners >= 0)
    keys = hash_rows(owners[used], *np.rint(soup.vertices[used] / WELD).astype(np.int64).T)
    order = np.argsort(keys)
    starts = run_starts(keys[order])
    order = used[order]
    welded = np.zeros(len(owners), np.int64)
    welded[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(order)))
    return welded[soup.triangles]


def _edge_keys(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)


def _pair_edges(
    starts: np.ndarray, ends: np.ndarray, modelled: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Half-edges that are each other's only twin, and the rest.

    Where welding has crowded more faces onto an edge, the pairs that were modelled still count.
    """
    candidates = np.flatnonzero((starts != ends).reshape(-1, 3).all(axis=1).repeat(3))
    first, second, loose = _twins(candidates, starts[candidates], ends[candidates])
    after = loose - loose % 3 + (loose + 1) % 3
    more_first, more_second, loose = _twins(loose, modelled.ravel()[loose], modelled.ravel()[after])
    return np.r_[first, more_first], np.r_[second, more_second], loose


def _twins(
    edges: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    keys = _edge_keys(starts, ends)
    order = np.argsort(keys)
    runs = run_starts(keys[order])
    pairs = runs[np.diff(runs, append=len(keys)) == 2]
    first, second = order[pairs], order[pairs + 1]
    opposed = starts[first] == ends[second]
    first, second = first[opposed], second[opposed]
    loose = np.ones(len(edges), bool)
    loose[first] = loose[second] = False
    return edges[first], edges[second], edges[loose]


def _unbalanced(edges: np.ndarray, keys: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The half-edges whose key is not run as often in one direction as in the other."""
    groups = np.unique(keys, return_inverse=True)[1]
    return edges[np.bincount(groups, np.sign(ends[edges] - starts[edges]))[groups] != 0]


def _join_crowded_edges(
    starts: np.ndarray, ends: np.ndarray, loose: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Chain the half-edges of edges where several solids touch, so that together they stay closed."""
    crowded = np.setdiff1d(loose, _unbalanced(loose, _edge_keys(starts[loose], ends[loose]), starts, ends))
    keys = _edge_keys(starts[crowded], ends[crowded])
    order = np.argsort(keys)
    same = keys[order[1:]] == keys[order[:-1]]
    return crowded[order[1:][same]], crowded[order[:-1][same]]


def _has_flat_rim(
    starts: np.ndarray, ends: np.ndarray, shell: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Per shell: whether its open edges lie near one plane that faces mostly up."""
    count = len(low)

    def total(rows: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(shell, column, count) for column in rows.T], axis=1)

    centres = total(starts) / np.maximum(np.bincount(shell, minlength=count), 1)[:, None]
    starts, ends = starts - centres[shell], ends - centres[shell]
    normals = total(np.cross(starts, ends))
    normals = normals / np.maximum(np.linalg.norm(normals, axis=1), 1e-30)[:, None]
    stray = np.abs((starts * normals[shell]).sum(axis=1)) > 0.1 * (high - low)[shell, 2]
    return (normals[:, 2] > 0.7) & (np.bincount(shell[stray], minlength=count) == 0)
