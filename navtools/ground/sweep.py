"""The search for the shortest path in plan, after Polyanya (Cui, Harabor and Grastien, IJCAI 2017).

A root is a point where a path may bend, with the cost of getting there. From it, cones of straight lines
sweep over the triangles, split at vertices and stop at walls. A corner that a cone grazes becomes a root
for the shadow behind it. Link ends, and stations on the borders between costs, are roots in all directions.
"""

import math
from dataclasses import dataclass
from heapq import heappop, heappush
from math import hypot

from ..core.jobs import Job, Progress
from .plan import CORNER, WALL, Place, Plan
from .stations import Stations

_NEAR = 1e-7  # metres within which a point lies on the side of a cone
_POPS_PER_YIELD = 256
_ROOT = -1  # in the queue, in place of a cone's entry
_ALL_ROUND = (0.0, 0.0, 0.0, 0.0)  # the sides of a cone that covers everything


@dataclass(frozen=True)
class Bend:
    x: float
    y: float
    hop: int = -1  # the hop that is taken to get here, if it is not a walk
    on_border: bool = False


class Sweep:
    """One search. Nodes are the plan's vertices, followed by the points that the search adds."""

    def __init__(
        self, plan: Plan, start: Place, goal: Place, stations: Stations, within: set[int] | None = None
    ) -> None:
        self._plan, self._stations, self._within = plan, stations, within
        self._goal_triangle, self._goal_x, self._goal_y = goal
        self._rate = plan.terrain.least_cost
        self._by_shortcut = plan.terrain.least_by_shortcut((goal.x, goal.y, 0.0))
        self._even = not plan.borders and self._by_shortcut == math.inf
        self._vertex_count = len(plan.xs)
        self._best = [math.inf] * self._vertex_count
        self._parents: dict[int, int] = {}
        self._points: dict[int, tuple[Place, int]] = {}  # by added node: its place, and its edge or -1
        self._targets: dict[int, list[tuple[int, float, float]]] = {}  # by triangle
        self._stations_on: dict[int, list[tuple[int, float, float]]] = {}  # by edge
        self._hop_from: dict[int, int] = {}
        self._hop_to: dict[int, int] = {}
        self._feet: set[int] = set()
        self._queue: list[tuple] = []
        self._start, self._goal = self._add(start), self._add(goal)

    def run(self) -> Job[tuple[list[Bend], float] | None]:
        """The bends from start to goal and the cost, or None if the goal was not found."""
        queue, best, goal = self._queue, self._best, self._goal
        self._reach_point(self._start, 0.0, -1)
        first_estimate, pops = queue[0][0], 0
        while queue and queue[0][0] < best[goal] - _NEAR * self._rate:
            item = heappop(queue)
            if item[3] > best[item[2]]:
                continue
            if item[1] != _ROOT:
                self._follow(*item)
            elif item[2] < self._vertex_count:
                self._leave_vertex(*item)
            else:
                self._leave_point(*item)
            pops += 1
            if pops % _POPS_PER_YIELD == 0:
                yield Progress(pops / (pops + 20_000 + 100 * first_estimate), "Finding the shortest path")
        return (self._bends(), best[goal]) if best[goal] < math.inf else None

    def _follow(
        self,
        _: float,
        entry: int,
        root: int,
        cost: float,
        x: float,
        y: float,
        right_x: float,
        right_y: float,
        left_x: float,
        left_y: float,
    ) -> None:
        """Carry a cone on until it dies or forks."""
        plan, best, goal_triangle = self._plan, self._best, self._goal_triangle
        steps, kinds, rate = plan.steps, plan.kinds, plan.costs[entry // 3]
        if self._outdone(entry, cost, rate, x, y, right_x, right_y, left_x, left_y):
            return
        while True:
            apex, dx, dy, to_right, to_left, busy = (steps[entry] or plan.step(entry))[0]
            if busy or entry // 3 == goal_triangle:
                self._reach_targets(entry // 3, root, cost, x, y, right_x, right_y, left_x, left_y)
            dx -= x
            dy -= y
            inside_right = right_x * dy - right_y * dx
            if inside_right < -_NEAR:
                entry = to_left
            elif (inside_left := left_y * dx - left_x * dy) < -_NEAR:
                entry = to_right
            else:
                distance = hypot(dx, dy) or _NEAR
                dx /= distance
                dy /= distance
                if (reached := cost + rate * distance) < best[apex]:
                    if kinds[apex]:
                        self._reach_vertex(apex, reached, root, dx, dy)
                    else:
                        best[apex] = reached
                if to_right < WALL:
                    to_right = self._pocket_entry(to_right)
                if to_left < WALL:
                    to_left = self._pocket_entry(to_left)
                if inside_right <= _NEAR:
                    entry = to_left
                elif inside_left <= _NEAR:
                    entry = to_right
                elif to_right == WALL:
                    entry, right_x, right_y = to_left, dx, dy
                elif to_left == WALL:
                    entry, left_x, left_y = to_right, dx, dy
                else:
                    self._offer(to_right, root, cost, x, y, right_x, right_y, dx, dy)
                    self._offer(to_left, root, cost, x, y, dx, dy, left_x, left_y)
                    return
            if entry < 0 and (entry == WALL or (entry := self._pocket_entry(entry)) == WALL):
                return

    def _pocket_entry(self, entry: int) -> int:
        return -2 - entry if self._plan.pockets.holds(-2 - entry, self._goal_triangle) else WALL

    def _outdone(
        self,
        entry: int,
        cost: float,
        rate: float,
        x: float,
        y: float,
        right_x: float,
        right_y: float,
        left_x: float,
        left_y: float,
    ) -> bool:
        """Whether all that a cone covers of an edge is cheaper by way of one of the edge's ends
        (Xin and Wang's filter)."""
        plan = self._plan
        left, right, end_x, end_y, normal_x, normal_y = plan.steps[entry][1]  # type: ignore[index]
        depth = normal_x * (end_x - x) + normal_y * (end_y - y)
        if (slant := normal_x * right_x + normal_y * right_y) > 1e-4:
            far = depth / slant
            gap = hypot(x + far * right_x - end_x, y + far * right_y - end_y)
            if self._best[left] < cost + rate * (far - gap - 1e-6):
                return True
        if (slant := normal_x * left_x + normal_y * left_y) > 1e-4:
            far = depth / slant
            gap = hypot(x + far * left_x - plan.xs[right], y + far * left_y - plan.ys[right])
            return self._best[right] < cost + rate * (far - gap - 1e-6)
        return False

    def _offer(
        self,
        entry: int,
        root: int,
        cost: float,
        x: float,
        y: float,
        right_x: float,
        right_y: float,
        left_x: float,
        left_y: float,
    ) -> None:
        """Queue a cone by the least that a path through it can cost."""
        plan = self._plan
        _, _, end_x, end_y, normal_x, normal_y = (plan.steps[entry] or plan.step(entry))[1]
        depth = normal_x * (end_x - x) + normal_y * (end_y - y)
        dx, dy = self._goal_x - x, self._goal_y - y
        if (beyond := normal_x * dx + normal_y * dy - depth) < 0:  # mirror a goal that lies behind the edge
            dx -= 2 * beyond * normal_x
            dy -= 2 * beyond * normal_y
        if right_x * dy < right_y * dx and (slant := normal_x * right_x + normal_y * right_y) > 1e-6:
            far = depth / slant
            length = far + hypot(dx - far * right_x, dy - far * right_y)
        elif left_x * dy > left_y * dx and (slant := normal_x * left_x + normal_y * left_y) > 1e-6:
            far = depth / slant
            length = far + hypot(dx - far * left_x, dy - far * left_y)
        else:
            length = hypot(dx, dy)
        if self._even:
            least = cost + self._rate * length
        else:
            if self._within is not None and entry // 3 not in self._within:
                return
            if right_x * normal_y < right_y * normal_x:
                depth /= max(normal_x * right_x + normal_y * right_y, 1e-6)
            elif left_x * normal_y > left_y * normal_x:
                depth /= max(normal_x * left_x + normal_y * left_y, 1e-6)
            rest = min(self._rate * (length - depth), self._by_shortcut)
            least = cost + plan.costs[entry // 3] * depth + rest
        heappush(self._queue, (least, entry, root, cost, x, y, right_x, right_y, left_x, left_y))

    def _reach_vertex(self, vertex: int, cost: float, root: int, dx: float, dy: float) -> None:
        """Note a cheaper way to a vertex, arriving in the direction (dx, dy)."""
        plan = self._plan
        self._best[vertex] = cost
        self._parents[vertex] = root
        turn = 0
        if plan.kinds[vertex] == CORNER:
            first_x, first_y, last_x, last_y = plan.walls[vertex] or plan.wall_directions(vertex)
            first, last = dx * first_y - dy * first_x, dx * last_y - dy * last_x
            if last <= 0 <= first:  # the line runs into the obstacle, and casts no shadow
                return
            turn = 1 if first + last > 0 else -1
        elif not plan.kinds[vertex]:
            return
        x, y = plan.xs[vertex], plan.ys[vertex]
        heappush(self._queue, (cost + self._estimate(x, y), _ROOT, vertex, cost, x, y, dx, dy, turn))

    def _estimate(self, x: float, y: float) -> float:
        straight = self._rate * hypot(self._goal_x - x, self._goal_y - y)
        return straight if straight < self._by_shortcut else self._by_shortcut

    def _leave_vertex(
        self, _: float, __: int, vertex: int, cost: float, x: float, y: float, dx: float, dy: float, turn: int
    ) -> None:
        """Send cones into the shadow to the left (turn 1) or right (-1) of the way in, or all round (0)."""
        plan = self._plan
        fan = plan.fans[vertex] or plan.fan(vertex)
        for wedge in reversed(fan) if turn > 0 else fan:
            if wedge[0] == self._goal_triangle or wedge[0] in plan.borders or wedge[0] in plan.hops_from:
                self._reach_targets(wedge[0], vertex, cost, x, y, *_ALL_ROUND)
            if turn > 0 and dx * wedge[4] - dy * wedge[3] < 0:
                self._spread(vertex, cost, x, y, *wedge[:2], -1, dx, dy, 0.0, *wedge[6:])
                return
            if turn < 0 and dx * wedge[8] - dy * wedge[7] > 0:
                self._spread(vertex, cost, x, y, *wedge[:6], -1, dx, dy, 0.0)
                return
            self._spread(vertex, cost, x, y, *wedge)

    def _spread(
        self,
        root: int,
        cost: float,
        x: float,
        y: float,
        triangle: int,
        entry: int,
        right: int,
        right_x: float,
        right_y: float,
        right_distance: float,
        left: int,
        left_x: float,
        left_y: float,
        left_distance: float,
    ) -> None:
        """Start a cone in a triangle that its root touches. An end that the cone leaves out is -1."""
        plan, best = self._plan, self._best
        rate = plan.costs[triangle]
        if right >= 0 and (reached := cost + rate * right_distance) < best[right]:
            self._reach_vertex(right, reached, root, right_x, right_y)
        if left >= 0 and (reached := cost + rate * left_distance) < best[left]:
            self._reach_vertex(left, reached, root, left_x, left_y)
        if entry >= 0 or (entry != WALL and (entry := self._pocket_entry(entry)) != WALL):
            self._offer(entry, root, cost, x, y, right_x, right_y, left_x, left_y)

    def _reach_targets(
        self,
        triangle: int,
        root: int,
        cost: float,
        x: float,
        y: float,
        right_x: float,
        right_y: float,
        left_x: float,
        left_y: float,
    ) -> None:
        """Reach the goal, link ends and stations that a cone covers in a triangle."""
        rate, best = self._plan.costs[triangle], self._best
        targets = self._targets.get(triangle) or self._list_targets(triangle)
        for node, dx, dy in targets:
            dx -= x
            dy -= y
            if (
                right_x * dy - right_y * dx >= -_NEAR
                and left_y * dx - left_x * dy >= -_NEAR
                and (reached := cost + rate * hypot(dx, dy)) < best[node] - 1e-9 * rate
            ):
                self._reach_point(node, reached, root, triangle)
        if root not in self._feet:
            for edge in self._plan.borders.get(triangle, ()):
                if foot := self._stations.foot(edge, x, y):
                    dx, dy = foot[0] - x, foot[1] - y
                    if right_x * dy >= right_y * dx and left_y * dx >= left_x * dy:
                        self._feet.add(node := self._add(Place(triangle, *foot), edge))
                        self._reach_point(node, cost + rate * hypot(dx, dy), root, triangle)

    def _list_targets(self, triangle: int) -> list[tuple[int, float, float]]:
        plan = self._plan
        targets = self._targets[triangle] = []
        if triangle == self._goal_triangle:
            targets.append((self._goal, self._goal_x, self._goal_y))
        for hop in plan.hops_from.get(triangle, ()):
            place = plan.hop_places[hop][0]
            self._hop_from[node := self._add(place)] = hop
            targets.append((node, place.x, place.y))
        for edge in plan.borders.get(triangle, ()):
            if (stations := self._stations_on.get(plan.twins[edge])) is None:
                stations = [
                    (self._add(Place(triangle, x, y), edge), x, y) for x, y in self._stations.on(edge)
                ]
                self._stations_on[edge] = stations
            targets += stations
        return targets

    def _add(self, place: Place, edge: int = -1) -> int:
        self._points[len(self._best)] = (place, edge)
        self._best.append(math.inf)
        return len(self._best) - 1

    def _reach_point(self, node: int, cost: float, root: int, triangle: int = -1) -> None:
        """Note a cheaper way to an added point, arriving through `triangle`."""
        self._best[node] = cost
        self._parents[node] = root
        (_, x, y), _ = self._points[node]
        heappush(self._queue, (cost + self._estimate(x, y), _ROOT, node, cost, triangle))

    def _leave_point(self, _: float, __: int, node: int, cost: float, came_through: int) -> None:
        plan = self._plan
        if node in self._hop_from:
            hop = self._hop_from[node]
            self._hop_to[end := self._add(plan.hop_places[hop][1])] = hop
            self._reach_point(end, cost + plan.terrain.hops[hop].cost, node)
            return
        (triangle, x, y), border = self._points[node]
        if border >= 0:  # turning back at a border never pays
            border = plan.twins[border] if triangle == came_through else border
            triangle = border // 3
        self._reach_targets(triangle, node, cost, x, y, *_ALL_ROUND)
        for edge in range(3 * triangle, 3 * triangle + 3):
            if edge != border:
                self._spread(node, cost, x, y, *plan.wedge(x, y, edge))

    def _bends(self) -> list[Bend]:
        plan, bends, node = self._plan, [], self._goal
        while node >= 0:
            if node < self._vertex_count:
                bends.append(Bend(plan.xs[node], plan.ys[node], on_border=plan.kinds[node] != CORNER))
            else:
                (_, x, y), edge = self._points[node]
                bends.append(Bend(x, y, self._hop_to.get(node, -1), edge >= 0))
            node = self._parents[node]
        return bends[::-1]
