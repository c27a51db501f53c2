"""The heights that the navmesh should follow: the floors', with steps smoothed into ramps."""

from dataclasses import dataclass

import numpy as np

from .floors import Floors
from .lattice import QUANTUM

_TOLERANCE = 0.035  # metres that the navmesh may lie above or below a node
_STAIR_TOLERANCE = 0.06


@dataclass(frozen=True, eq=False)
class Relief:
    z: np.ndarray  # per node, metres
    tolerance: np.ndarray  # per node, metres
    bends: np.ndarray  # per node: the floor's slope changes here


def find_relief(floors: Floors) -> Relief:
    scale = min(1.0, floors.lattice.height / 1.0)  # miniature levels need finer heights
    z, links = floors.z, floors.links
    bends = np.zeros(len(z), bool)
    on_stairs = np.zeros(len(z), bool)
    for ahead in (0, 1):
        curve = z[links[ahead]] + z[links[ahead + 2]] - 2 * z
        bent = np.flatnonzero(np.abs(curve) > 0.01005 * scale)
        bent = bent[(links[ahead][bent] != floors.none) & (links[ahead + 2][bent] != floors.none)]
        bends[bent] = True
        # A riser bends the floor one way and, a link later, back again.
        after = links[ahead][bent]
        here, there = curve[bent], curve[after]
        riser = (here * there < 0) & (np.minimum(np.abs(here), np.abs(there)) > 0.04005 * scale)
        riser &= links[ahead][after] != floors.none
        on_stairs[bent[riser]] = on_stairs[after[riser]] = True

    tolerance = np.full(len(z), _TOLERANCE * scale)
    if on_stairs.any():
        on_stairs[links[:, np.flatnonzero(on_stairs)]] = True
        on_stairs[-1] = False
        nodes = np.flatnonzero(on_stairs)
        z = _smoothed(floors, nodes)
        tolerance[nodes] = _STAIR_TOLERANCE * scale
        bends[nodes] = bends[links[:, nodes]] = True
    return Relief(z, tolerance, bends)


def _smoothed(floors: Floors, nodes: np.ndarray) -> np.ndarray:
    """Heights with those of some nodes averaged over four cells each way."""
    z = floors.z.copy()
    for ahead in (0, 1):
        total = 2 * z[nodes]
        for direction in (ahead, ahead + 2):
            reached = nodes
            for weight in (2, 1):
                onward = floors.links[direction][reached]
                reached = np.where(onward == floors.none, reached, onward)
                total += weight * z[reached]
        z[nodes] = np.rint(total / (8 * QUANTUM) + 0.01) * QUANTUM
    return z
