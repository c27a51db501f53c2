"""Why an agent cannot get from one point to another: the smallest obstacle whose removal opens the way."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..core.jobs import Job, Progress, portion
from ..geometry.search import a_star
from ..ground.bake.tile import TileKey
from ..ground.islands import Reach
from ..ground.locate import DEFAULT_SNAP
from ..ground.markup import Point
from ..ground.query import NavQuery
from ..ground.results import Spot
from .crossings import PER_OBSTACLE, Crossing, Crossings
from .findings import Finding, Reason, as_point
from .fringe import Fringe, sample_fringe
from .gauge import Gauge
from .leaps import Outline, measure_breach
from .passes import find_passes
from .rules import Regions
from .site import Site
from .spots import explain_spot

MOST_TILES = 64  # looked at for one question
_FEW_TILES = 4
_IMPATIENCE = 0.01  # added to every estimate for each way measured, so that a messy level ends too
_DOWN_AGAIN = 1.0  # the cost of stepping off what has just been stepped onto: one block, not two obstacles
_LABEL = "Looking for the obstacle"

_Place = tuple[int, float]  # a region, and how far up the last obstacle led onto it


@dataclass(frozen=True)
class Answer:
    """No findings mean that the goal can be reached. Several lie in a row, and all must go."""

    findings: tuple[Finding, ...] = ()

    @property
    def reachable(self) -> bool:
        return not self.findings

    @property
    def message(self) -> str:
        if self.reachable:
            return "The goal can be reached."
        more = len(self.findings) - 1
        beyond = f" {more} more obstacle{'s lie' if more > 1 else ' lies'} on that way." if more else ""
        return self.findings[0].message + beyond


def explain_route(site: Site, start: Point, goal: Point) -> Job[Answer]:
    query = NavQuery(site.navmesh)
    if query.reachable(start, goal):
        return Answer()
    yield Progress(0.0, _LABEL)
    whole = query if site.unseeded is site.navmesh else NavQuery(site.unseeded)
    origin, target = query.locate(start) and whole.locate(start), whole.locate(goal)
    if origin is None:
        return Answer((_off_mesh(site, query, start, "start"),))
    if target is None or whole.reachable(origin, target):
        return Answer((_off_mesh(site, query, goal, "goal"),))
    regions = Regions(site, site.unseeded)
    if barrier := regions.barrier(origin.triangle, origin.point):
        return Answer(tuple(barrier))

    search = _Search(site, regions, origin, target)
    near, wide = search.tiles()
    findings, cost = yield from portion(search.within(near), 0.0, 1.0 if near == wide else 0.5)
    if near != wide and cost >= 2 * PER_OBSTACLE:  # a single obstacle would have been among the near tiles
        findings, cost = yield from portion(search.within(wide), 0.5, 1.0)
    return Answer(tuple(findings or [search.breach()]))


def _off_mesh(site: Site, query: NavQuery, point: Point, which: str) -> Finding:
    nearest, cause = query.nearest_point(point), explain_spot(site, point)
    distance = math.dist(nearest.point, point) if nearest else 0.0
    message = f"The {which} is {distance:.2f} m off the navmesh. {cause.message if cause else ''}".rstrip()
    name = cause.object if cause else ""
    return Finding(Reason.OFF_MESH, as_point(point), name, message, distance, DEFAULT_SNAP[0])


class _Search:
    def __init__(self, site: Site, regions: Regions, start: Spot, goal: Spot) -> None:
        self._site, self._regions, self._start, self._goal = site, regions, start, goal
        navmesh, lattice = site.unseeded, site.lattice
        self._corners = navmesh.corners()
        plan = (self._corners[:, :, :2].transpose(1, 0, 2) - lattice.origin) / lattice.tile_size
        margin = lattice.margin / lattice.tile_cells
        self._first, self._last = np.floor(plan.min(axis=0) - margin), np.floor(plan.max(axis=0) + margin)
        self._fringes: dict[TileKey, Fringe | None] = {}
        links = [link for link in navmesh.links if link.attached]
        backward = [replace(x, start_triangle=x.end_triangle, end_triangle=x.start_triangle) for x in links]
        self._sides = [
            Reach(navmesh.neighbors, each).triangles_from([end.triangle])
            for each, end in ((links, start), (backward, goal))
        ]

    def tiles(self) -> tuple[list[TileKey], list[TileKey]]:
        """Those round the smaller side, which every way in or out must cross; and those and more."""
        lattice = self._site.lattice
        keys = self._site.level.tiles_with_floor(lattice)
        if len(keys) <= _FEW_TILES:
            return keys, keys
        at, edging = np.array(keys), (self._site.unseeded.neighbors < 0).any(axis=1)
        rims = [self._reached_by(np.flatnonzero(side & edging), at) for side in self._sides]
        smaller = min(rims, key=np.count_nonzero)
        centres = (at + 0.5) * lattice.tile_size + lattice.origin
        ends = self._start.point[:2], self._goal.point[:2]
        detours = sum(np.linalg.norm(centres - end, axis=1) for end in ends)
        order = np.lexsort((detours, ~smaller))[:MOST_TILES]
        return sorted(keys[i] for i in order if smaller[i]), sorted(keys[i] for i in order)

    def within(self, keys: list[TileKey]) -> Job[tuple[list[Finding], float]]:
        """The obstacles on the cheapest way, and its cost; infinite if these tiles hold no way."""
        site, labels = self._site, self._regions.labels
        chosen = np.zeros(len(labels), bool)
        for number, key in enumerate(keys):
            yield Progress(0.5 * number / len(keys), _LABEL)
            near = ((self._first <= key) & (self._last >= key)).all(axis=1)
            chosen |= near
            if key not in self._fringes:
                self._fringes[key] = sample_fringe(site, key, self._corners[near], labels[near])
        fringes = [fringe for key in keys if (fringe := self._fringes[key])]
        if not fringes:
            return [], math.inf
        passes = yield from portion(find_passes(site, Fringe.joined(fringes)), 0.5, 0.8)
        low, high = (
            np.array(site.lattice.tile_corner(tuple(pick(keys, axis=0)))) for pick in (np.min, np.max)
        )
        gauge = Gauge(site, low - site.agent.height, high + site.lattice.tile_size + site.agent.height)
        yield from portion(gauge.index.build(), 0.8, 0.85)
        ends = self._start.point, self._goal.point
        crossings = Crossings(gauge, self._regions, passes, self._outline(chosen), *ends)
        return (yield from portion(self._cheapest(crossings), 0.9, 1.0))

    def breach(self) -> Finding:
        """Where the two sides come nearest, when no way was found between them."""
        sides = np.where(self._sides[0], 0, np.where(self._sides[1], 1, -1))
        outline = Outline(self._site.unseeded, sides, sides >= 0, self._site.agent.height / 3)
        ours, theirs = (np.flatnonzero(outline.region == side) for side in (0, 1))
        ends = np.array([[self._start.point, self._goal.point]])
        if len(ours) and len(theirs):
            ours, theirs = (each[:: len(each) // 5000 + 1] for each in (ours, theirs))
            ends = np.stack([outline.nearest(ours, theirs)[1], outline.points[theirs]], axis=1)
        detours = sum(np.linalg.norm(ends[:, 0] - end.point, axis=1) for end in (self._start, self._goal))
        best = ends[(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) + 0.05 * detours).argmin()]
        reach = self._site.agent.height
        return measure_breach(Gauge(self._site, best.min(axis=0) - reach, best.max(axis=0) + reach), best)

    def _reached_by(self, triangles: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """(K,) bool: the tiles that these triangles reach."""
        spans = np.unique(np.hstack([self._first[triangles], self._last[triangles]]), axis=0)
        return np.array([((spans[:, :2] <= key) & (spans[:, 2:] >= key)).all(axis=1).any() for key in keys])

    def _outline(self, chosen: np.ndarray) -> Outline:
        return Outline(self._site.unseeded, self._regions.labels, chosen, self._site.agent.height / 3)

    def _cheapest(self, crossings: Crossings) -> Job[tuple[list[Finding], float]]:
        """Search, measure what the way crosses, and search again, until a way is all measured."""
        labels, knee = self._regions.labels, self._site.lattice.rise
        start, goal = (int(labels[end.triangle]) for end in (self._start, self._goal))
        beside_goal, measured = set(labels[self._sides[1]].tolist()), 0

        def steps_from(place: _Place) -> Iterator[tuple[_Place, float]]:
            region, climbed = place
            for there, crossing in crossings.best_from(region):
                rise, cost = _stepped(crossing, knee), crossing.cost
                if climbed and abs(rise + climbed) <= 0.1 * climbed:
                    cost = _DOWN_AGAIN + cost / 100
                yield (there, max(rise, 0.0)), cost + (crossing.findings is None) * measured * _IMPATIENCE

        def estimate(place: _Place) -> float:
            return 0.0 if place[0] in beside_goal else _DOWN_AGAIN if place[1] else PER_OBSTACLE

        while True:
            route = yield from a_star((start, 0.0), steps_from, estimate, lambda place: place[0] == goal)
            if not route.complete:
                return [], math.inf
            pairs = list(pairwise(region for region, _ in route.nodes))
            unknown = [pair for pair in pairs if crossings.best(*pair).findings is None]
            if not unknown:
                return [each for pair in pairs for each in crossings.best(*pair).findings or ()], route.cost
            for pair in unknown:
                yield Progress(measured / (measured + 20), "Measuring")
                crossings.measure_best(*pair)
                measured += 1


def _stepped(crossing: Crossing, knee: float) -> float:
    """How far up, or down, a crossing leads if it is a plain step; else 0."""
    findings = crossing.findings
    if findings is not None and [finding.reason for finding in findings] != [Reason.STEP]:
        return 0.0
    rise = float(crossing.ends[1, 2] - crossing.ends[0, 2])
    return round(rise, 2) if abs(rise) > knee else 0.0
