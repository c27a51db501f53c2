"""Random queries, and how far a consumer's answers agree with ours."""

from dataclasses import dataclass, replace

import numpy as np

from navtools import NavQuery
from navtools.ground.markup import Door

from . import MESH_ONLY, Answer, Query, ask


@dataclass
class Agreement:
    reachable: float  # the share of our complete paths that the consumer completes
    unreachable: float  # the share of the rest that it does not
    excess: float  # by how much its paths are longer than ours, on average


def draw_queries(navmesh, count, seed=0):
    """`count` reachable queries with our length in plan, and `count` unreachable ones; even by area."""
    query, rng = NavQuery(navmesh), np.random.default_rng(seed)
    reachable, unreachable = [], []
    for _ in range(2000 * count):
        if len(reachable) == len(unreachable) == count:
            return reachable, unreachable
        start, goal = query.random_point(rng), query.random_point(rng)
        asked = Query(start.point, goal.point, navmesh.agent.name)
        if not query.reachable(start, goal):
            unreachable += [asked][: count - len(unreachable)]
        elif len(reachable) < count:
            reachable.append(Answer(query.find_path(start, goal).points, asked))
    raise AssertionError(f"Found only {len(reachable)} reachable and {len(unreachable)} unreachable queries")


def with_top_shut(navmesh):
    """A level in one piece has no unreachable places. A shut door under its highest 2% makes some."""
    heights, areas = navmesh.corners()[:, :, 2], navmesh.triangle_areas()
    order = np.argsort(heights.max(axis=1))
    level = heights[order[np.searchsorted(np.cumsum(areas[order]), 0.98 * areas.sum())]].max() - 0.5
    doors = np.where((heights.min(axis=1) < level) & (heights.max(axis=1) >= level), 0, -1)
    return replace(navmesh, doors=doors, door_states=(Door("Top", open=False),))


class Survey:
    """Of an asset's first agent."""

    def __init__(self, asset, count, seed=0):
        islands = NavQuery(asset.navmesh()).islands.areas
        if islands[0] > 0.995 * islands.sum():
            asset = replace(asset, navmeshes=(with_top_shut(asset.navmesh()),))
        self.asset, navmesh = asset, asset.navmesh()
        self.with_links = draw_queries(navmesh, count, seed)
        plain = replace(
            navmesh, links=(), areas=navmesh.areas * ~np.isfinite(navmesh.area_costs())[navmesh.areas]
        )
        self.mesh_only = (
            draw_queries(plain, count, seed) if navmesh.links or navmesh.areas.any() else self.with_links
        )

    def of(self, consumer, folder, **settings):
        ours, unreachable = self.mesh_only if consumer in MESH_ONLY else self.with_links
        answers = ask(
            consumer, self.asset, [answer.query for answer in ours] + unreachable, folder, **settings
        )
        pairs = [(theirs, own) for theirs, own in zip(answers, ours, strict=False) if theirs.arrived]
        return Agreement(
            len(pairs) / len(ours),
            float(np.mean([not answer.arrived for answer in answers[len(ours) :]])),
            float(np.mean([theirs.length / own.length for theirs, own in pairs])) - 1,
        )
