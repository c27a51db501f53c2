"""An upright prism: the shape of area volumes, doors, cuts, obstacles and bounds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Prism:
    outline: np.ndarray  # (N, 2) metres: a convex polygon in plan, anticlockwise
    bottom: float
    top: float

    def contains(self, points: np.ndarray) -> np.ndarray:
        """(P,) bool for (P, 3) points; the surface counts as inside."""
        inside = (points[:, 2] >= self.bottom) & (points[:, 2] <= self.top)
        for (x, y), (next_x, next_y) in zip(self.outline, np.roll(self.outline, -1, axis=0), strict=True):
            inside &= (next_x - x) * (points[:, 1] - y) >= (next_y - y) * (points[:, 0] - x)
        return inside
