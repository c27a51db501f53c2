"""The axes and units of each engine. Everything outside formats/ is in metres with Z up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import NavError

STEPS_PER_METRE = 10_000  # lengths in a file are whole tenths of a millimetre


@dataclass(frozen=True)
class Axes:
    """Axis i of the file is Blender's axis `order[i]` times `signs[i]`."""

    name: str
    order: tuple[int, int, int]
    signs: tuple[int, int, int]
    units_per_metre: float = 1

    @property
    def mirrored(self) -> bool:
        """Whether a triangle must be reversed to keep its normal."""
        return bool(np.linalg.det(np.eye(3)[list(self.order)] * self.signs) < 0)

    def turn(self, vectors: ArrayLike) -> np.ndarray:
        """(..., 3) in Blender's axes as the file's, neither scaled nor rounded."""
        return np.asarray(vectors)[..., list(self.order)] * self.signs

    def turn_back(self, vectors: ArrayLike) -> np.ndarray:
        return (np.asarray(vectors) * self.signs)[..., np.argsort(self.order)]

    def write_lengths(self, metres: ArrayLike) -> list[float]:
        """A flat list in the file's units, rounded."""
        steps = np.rint(np.ravel(metres).astype(np.float64) * STEPS_PER_METRE)
        return (steps / (STEPS_PER_METRE / self.units_per_metre) + 0.0).tolist()  # + 0.0 turns -0.0 into 0.0

    def write_length(self, metres: float) -> float:
        return self.write_lengths(metres)[0]

    def write_points(self, points: ArrayLike) -> list[float]:
        """(..., 3) positions or tangents as a flat list."""
        return self.write_lengths(self.turn(np.reshape(points, (-1, 3))))

    def read_points(self, numbers: np.ndarray) -> np.ndarray:
        return self.turn_back(numbers) / self.units_per_metre + 0.0


AXES = {
    axes.name: axes
    for axes in (
        Axes("blender", (0, 1, 2), (1, 1, 1)),
        Axes("gltf", (0, 2, 1), (1, 1, -1)),
        Axes("unity", (0, 2, 1), (-1, 1, -1)),
        Axes("unreal", (0, 1, 2), (1, -1, 1), 100),
    )
}


def axes_named(name: str) -> Axes:
    if name not in AXES:
        raise NavError(f"There are no axes called {name[:40]!r}. Use one of {', '.join(AXES)}.")
    return AXES[name]
