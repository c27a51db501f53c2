"""What a bake is asked for."""

from dataclasses import dataclass, field

from ...core.errors import NavError
from ...geometry.prism import Prism
from ..agent import Agent

SMALLEST_CELL = 0.005
LARGEST_CELL = 50.0


@dataclass(frozen=True)
class BakeSettings:
    agent: Agent = field(default_factory=Agent)
    cell: float | None = None  # metres between samples; None derives it from the radius
    min_island: float = 0.5  # m², >= 0: smaller islands are dropped

    def __post_init__(self) -> None:
        if self.cell is not None and not SMALLEST_CELL <= self.cell <= LARGEST_CELL:
            raise NavError(
                f"Cell size must be from {SMALLEST_CELL:g} to {LARGEST_CELL:g} m, not {self.cell:g} m"
            )
        if not 0 <= self.min_island < float("inf"):
            raise NavError(f"The smallest island must be 0 m² or more, not {self.min_island:g} m²")

    @property
    def cell_size(self) -> float:
        if self.cell is not None:
            return self.cell
        return max(round(self.agent.radius / 3, 6), SMALLEST_CELL) if self.agent.radius else 0.1


@dataclass(frozen=True, eq=False)
class Zone:
    """The floor inside the prism gets an area type, or becomes a door. A later zone wins."""

    shape: Prism
    area: int | None = None  # None keeps the area beneath
    door: int = -1


@dataclass(frozen=True, eq=False)
class Markup:
    """What the designer has authored for the bake, beyond the level's triangles."""

    zones: tuple[Zone, ...] = ()
    blocks: tuple[Prism, ...] = ()  # cuts, blocking volumes and obstacles: the agent keeps its radius off
    bounds: tuple[Prism, ...] = ()  # if there are any, the navmesh ends exactly at their sides
