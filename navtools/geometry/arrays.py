"""Vectorised building blocks that numpy lacks."""

import numpy as np


def expand_ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Concatenate `range(start, start + count)` for every pair; also give the pair each value is from."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(counts) - counts))[owners]


def follow_to_roots(parents: np.ndarray) -> np.ndarray:
    """The root of every node of a forest in which roots point to themselves."""
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def connected_components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Label each of `count` nodes with the lowest node that the edges (first, second) join it to."""
    labels = np.arange(count)
    while len(first):
        labels[np.maximum(first, second)] = np.minimum(first, second)
        labels = follow_to_roots(labels)
        first, second = labels[first], labels[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return labels


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal neighbours begins."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def renumber(labels: np.ndarray) -> tuple[np.ndarray, int]:
    """Labels from `connected_components` as 0, 1, 2…, and how many there are."""
    is_root = labels == np.arange(len(labels))
    return (np.cumsum(is_root) - 1)[labels], int(is_root.sum())


def bounds_by_group(groups: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least of `low` and the greatest of `high` for each group. No group number may be unused."""
    order = np.argsort(groups, kind="stable")
    starts = run_starts(groups[order])
    return np.minimum.reduceat(low[order], starts), np.maximum.reduceat(high[order], starts)


def hash_rows(*columns: np.ndarray) -> np.ndarray:
    """A uint64 for each row of some integer or float64 columns, the same on every machine."""
    state = np.full(len(columns[0]), 0x9E3779B97F4A7C15, np.uint64)
    for column in columns:
        state ^= (column + 0.0).view(np.uint64) if column.dtype == np.float64 else column.astype(np.uint64)
        state *= np.uint64(0xBF58476D1CE4E5B9)
        state ^= state >> np.uint64(31)
        state *= np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(29)
    return state
