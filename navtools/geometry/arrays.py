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
