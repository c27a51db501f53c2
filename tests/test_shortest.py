"""Paths against independent solvers, on seeded random floors."""

import itertools
import os

import numpy as np
import pytest
from floors import (
    GAP,
    cost_along,
    fine_grid_costs,
    floor_with_pillars,
    lattice,
    plan_length,
    swollen_holes,
    turned,
    visibility_lengths,
)
from shapes import posed

from navtools.ground.query import NavQuery

SEEDS = range(int(os.environ.get("NAVTOOLS_SEEDS", 6)))


@pytest.fixture(autouse=True)
def never_falls_back(caplog):
    yield
    assert not caplog.get_records("call")


def assert_on_surface(query, path):
    for point in (*path.points, *(path.points[1:] + path.points[:-1]) / 2):
        assert query.locate(point, (2e-5, 2e-5))
    for first, second in itertools.pairwise(path.corridor):
        assert second in query.navmesh.neighbors[first]


@pytest.mark.parametrize("seed", SEEDS)
def test_lengths_equal_a_visibility_graph_among_pillars(seed):
    rng = np.random.default_rng(seed)
    navmesh, pillars = floor_with_pillars(rng)
    query = NavQuery(navmesh)
    corners = navmesh.corners()[rng.choice(len(navmesh.triangles), 4)]
    ends = np.array(
        [*(query.random_point(rng).point for _ in range(4)), *corners[:2, 0], *corners[2:, :2].mean(axis=1)]
    )
    expected = visibility_lengths(pillars, ends[:, :2])
    for i, j in itertools.combinations(range(len(ends)), 2):
        path, plain = (query.find_path(ends[i], ends[j], method) for method in ("shortest", "astar"))
        assert path.status == plain.status == "complete"
        assert plan_length(path) == pytest.approx(expected[i, j], abs=1e-4)
        assert path.cost == pytest.approx(expected[i, j], abs=1e-4)
        assert expected[i, j] - 1e-4 <= plan_length(plain) <= expected[i, j] * 1.15 + 1e-4
        if j == i + 1:
            assert_on_surface(query, path)
            assert_on_surface(query, plain)


@pytest.mark.parametrize("seed", SEEDS)
def test_lengths_equal_a_visibility_graph_where_everything_lines_up_and_touches(seed):
    rng = np.random.default_rng(seed)
    costs = np.where(rng.random((9, 9)) < rng.uniform(0.1, 0.35), np.inf, 1)
    pose = (rng.uniform(0, 360), rng.uniform(-5000, 5000, 3)) if seed % 2 else (0, (0, 0, 0))
    query = NavQuery(turned(lattice(range(10), range(10), costs, rng=rng), *pose))
    cells = rng.permutation(np.argwhere(np.isfinite(costs)))[:12]
    within = rng.choice([0, 0.5, 1], (12, 2))  # on corners, edges and diagonals
    holes = np.isinf(np.pad(costs, 1, constant_values=np.inf))
    pinched = (
        (holes[:-1, :-1] == holes[1:, 1:])
        & (holes[1:, :-1] == holes[:-1, 1:])
        & (holes[1:, 1:] != holes[1:, :-1])
    )
    within[pinched[tuple((cells + within).astype(int).T)]] = 0.5  # such a point is on two sides at once
    expected = visibility_lengths(swollen_holes(costs), cells + within + (0.5 - within) * 8 * GAP)
    ends = posed(np.column_stack([cells + within, np.zeros(12)]), *pose)
    for i, j in itertools.combinations(range(12), 2):
        path, plain = (query.find_path(ends[i], ends[j], method) for method in ("shortest", "astar"))
        assert path.status == plain.status == ("complete" if expected[i, j] < np.inf else "partial")
        if path.status == "complete":
            assert plan_length(path) == pytest.approx(expected[i, j], abs=1e-4)
            assert plan_length(plain) >= expected[i, j] - 1e-4
        if j == i + 1:
            assert_on_surface(query, path)
            assert_on_surface(query, plain)


@pytest.mark.parametrize("seed", SEEDS)
def test_costs_are_within_a_percent_of_a_fine_grid(seed):
    rng = np.random.default_rng(seed)
    xs, ys = (np.cumsum(rng.choice([0.2, 1, 2, 5], 7)) for _ in range(2))
    costs = rng.choice([1, 1, 1, rng.choice([0.2, 0.5, 1.1]), 2, rng.choice([5, 20])], (6, 6))
    costs[::2, ::2][rng.random((3, 3)) < 0.4] = np.inf
    query = NavQuery(lattice(xs, ys, costs, rng=rng))
    ends = np.array([query.random_point(rng).point for _ in range(8)])
    for goal, expected in zip(ends[1:], fine_grid_costs(xs, ys, costs, ends[:, :2])[1:], strict=True):
        path = query.find_path(ends[0], goal)
        assert path.cost == pytest.approx(cost_along(path.points, xs, ys, costs), rel=1e-4, abs=1e-3)
        assert path.cost <= 1.01 * expected
