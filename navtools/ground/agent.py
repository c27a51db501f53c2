"""Who walks."""

from dataclasses import dataclass

from ..core.errors import NavError


@dataclass(frozen=True)
class Agent:
    name: str = "human"
    radius: float = 0.3  # metres, 0 to 100
    height: float = 1.8  # metres, above 0, up to 500
    max_step: float = 0.35  # metres, from 0, under the height
    max_slope: float = 45.0  # degrees, from 0, under 90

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
