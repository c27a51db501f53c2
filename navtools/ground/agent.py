"""Who walks."""

import math
from dataclasses import dataclass

from ..core.errors import NavError
from .markup import AreaType, check_cost


@dataclass(frozen=True)
class Agent:
    name: str = "human"
    radius: float = 0.3  # metres, 0 to 100
    height: float = 1.8  # metres, above 0, up to 500
    max_step: float = 0.35  # metres, from 0, under the height
    max_slope: float = 45.0  # degrees, from 0, under 90
    # The rest does not shape the navmesh's triangles.
    max_jump: float = 0.0  # metres, 0 to 100: the widest gap in the floor that generated links cross
    max_jump_height: float = 0.0  # metres, 0 to 100: the highest ledge that they lead up
    max_drop: float = 0.0  # metres, 0 to 500: the highest ledge that they lead down
    area_costs: tuple[tuple[str, float], ...] = ()  # area names with the agent's own cost for each
    forbidden_areas: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.radius <= 100:
            raise NavError(f"Agent radius must be from 0 to 100 m, not {self.radius:g} m")
        if not 0 < self.height <= 500:
            raise NavError(f"Agent height must be above 0 and at most 500 m, not {self.height:g} m")
        if not 0 <= self.max_step < self.height:
            raise NavError(
                f"Max step must be at least 0 m and under the agent's height of {self.height:g} m, "
                f"not {self.max_step:g} m"
            )
        if not 0 <= self.max_slope < 90:
            raise NavError(f"Max slope must be at least 0° and under 90°, not {self.max_slope:g}°")
        for label, value, most in (
            ("Max jump", self.max_jump, 100),
            ("Max jump height", self.max_jump_height, 100),
            ("Max drop", self.max_drop, 500),
        ):
            if not 0 <= value <= most:
                raise NavError(f"{label} must be from 0 to {most} m, not {value:g} m")
        for area, cost in self.area_costs:
            check_cost(cost, f"The cost of area {area!r} for {self.name!r}")

    def cost_of(self, area: AreaType) -> float:
        """What a metre of the area costs this agent; infinite where it may not go."""
        if area.name in self.forbidden_areas:
            return math.inf
        return dict(self.area_costs).get(area.name, area.cost)
