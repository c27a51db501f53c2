"""A finished navmesh: triangles that know their neighbours."""

from dataclasses import dataclass

import numpy as np

from .agent import Agent


@dataclass(frozen=True, eq=False)
class NavMesh:
    agent: Agent
    vertices: np.ndarray  # (V, 3) float64, metres, Z up
    triangles: np.ndarray  # (T, 3) int, anticlockwise from above
    neighbors: np.ndarray  # (T, 3) int: the triangle across the edge from corner i to i + 1, or -1
    areas: np.ndarray  # (T,) uint8 area type
    doors: np.ndarray  # (T,) int32: the door that a triangle belongs to, or -1


def find_neighbors(triangles: np.ndarray) -> np.ndarray:
    """For each edge, the triangle that has the same two vertices in reverse, or -1."""
    if not len(triangles):
        return np.empty((0, 3), np.int64)
    starts = triangles.astype(np.int64).ravel()
    ends = triangles[:, [1, 2, 0]].astype(np.int64).ravel()
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    first, second = order[:-1], order[1:]
    paired = (keys[first] == keys[second]) & (starts[first] == ends[second])
    neighbors = np.full(len(keys), -1)
    neighbors[first[paired]] = second[paired] // 3
    neighbors[second[paired]] = first[paired] // 3
    return neighbors.reshape(-1, 3)
