"""The fixed time step, and day and night."""

from dataclasses import dataclass

from ..core.errors import NavError

TICKS_PER_SECOND = 30
DT = 1 / TICKS_PER_SECOND


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


@dataclass(frozen=True)
class Days:
    """A run starts in the morning."""

    day: float = 75.0  # seconds of daylight, from 1
    night: float = 20.0  # seconds, from 0, which means no night

    def __post_init__(self) -> None:
        if not (1 <= self.day <= 1e6 and 0 <= self.night <= 1e6):
            raise NavError(
                f"A day must last 1 s or more and a night 0 s or more, not {self.day:g} s and "
                f"{self.night:g} s"
            )

    def is_night(self, tick: int) -> bool:
        return tick % (ticks(self.day) + ticks(self.night)) >= ticks(self.day)
