"""Who flies."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from ..core.errors import NavError

GRAVITY = 9.81  # m/s²


class Motion(StrEnum):
    """What a flyer is doing: the animation to play."""

    TAKE_OFF = "take_off"
    CLIMB = "climb"
    GLIDE = "glide"
    DIVE = "dive"
    BANK_TURN = "bank_turn"
    SPIRAL = "spiral"
    HOVER = "hover"
    STOP = "stop"
    LAND = "land"


@dataclass(frozen=True)
class Flyer:
    name: str = "dragon"
    radius: float = 4.0  # metres, 0.01 to 500: a sphere that holds the body and wings
    min_speed: float = 12.0  # m/s, 0 to the cruise speed; any slower is hovering
    cruise_speed: float = 30.0  # m/s, 0.1 to 1000
    max_speed: float = 40.0  # m/s, from the cruise speed to 2000
    acceleration: float = 8.0  # m/s², 0.01 to 1000: the thrust of flapping, and ordinary braking
    turn_rate: float = 45.0  # degrees a second, 1 to 1440
    max_climb: float = 35.0  # degrees, 1 to 90
    max_dive: float = 60.0  # degrees, 1 to 90
    max_roll: float = 60.0  # degrees, 0 to 90
    can_hover: bool = True
    wingbeat: float = 0.9  # beats a second, 0 to 100; 0 has no wings

    def __post_init__(self) -> None:
        for label, value, least, most, units in (
            ("body radius", self.radius, 0.01, 500, " m"),
            ("cruise speed", self.cruise_speed, 0.1, 1000, " m/s"),
            ("least speed", self.min_speed, 0, self.cruise_speed, " m/s (its cruise speed)"),
            ("top speed", self.max_speed, self.cruise_speed, 2000, " m/s"),
            ("acceleration", self.acceleration, 0.01, 1000, " m/s²"),
            ("turn rate", self.turn_rate, 1, 1440, "°/s"),
            ("climb limit", self.max_climb, 1, 90, "°"),
            ("dive limit", self.max_dive, 1, 90, "°"),
            ("greatest roll", self.max_roll, 0, 90, "°"),
            ("wingbeat", self.wingbeat, 0, 100, " a second"),
        ):
            if not least <= value <= most:
                raise NavError(f"A flyer's {label} must be from {least:g} to {most:g}{units}, not {value:g}")

    def at_speed(self, cruise_speed: float) -> Self:
        """The same flyer with its other speeds and its acceleration in proportion."""
        scale = cruise_speed / self.cruise_speed
        return replace(
            self,
            cruise_speed=cruise_speed,
            min_speed=min(self.min_speed * scale, cruise_speed),
            max_speed=min(max(self.max_speed * scale, cruise_speed), 2000),
            acceleration=min(max(self.acceleration * scale, 0.01), 1000),
        )

    @property
    def planned_turn_rate(self) -> float:
        """Radians a second. Plans leave a tenth of the turn rate for the flyer to correct itself."""
        return 0.9 * math.radians(self.turn_rate)

    @property
    def turn_radius(self) -> float:
        """Of the tightest turn that needs no braking."""
        return self.cruise_speed / self.planned_turn_rate

    @property
    def least_turn_radius(self) -> float:
        """Of the tightest turn of all. One that hovers turns almost on the spot."""
        on_the_spot = min(self.radius, self.turn_radius) / 50
        return on_the_spot if self.can_hover else max(self.min_speed / self.planned_turn_rate, on_the_spot)

    @property
    def hard_braking(self) -> float:
        """m/s² of a sudden stop, with the wings spread against the air."""
        return 4 * self.acceleration


PRESETS = {
    flyer.name: flyer
    for flyer in (
        Flyer(),
        Flyer("bird", 0.5, 5.0, 12.0, 22.0, 6.0, 120.0, 30.0, 70.0, 70.0, can_hover=False, wingbeat=4.0),
        Flyer("drone", 0.3, 0.0, 5.0, 8.0, 5.0, 180.0, 90.0, 90.0, 25.0, can_hover=True, wingbeat=0.0),
    )
}
