"""Stage 3: walls cut links, and every missing link learns exactly how far its floor goes on."""

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import expand_ranges, quotient_and_rest
from .floors import Floors
from .lattice import QUANTUM
from .patch import LID, SLOPE, Patch
from .samples import FIRM, HEIGHT_BITS, Samples
from .scan import Cuts, clip_to_heights

_UNKNOWN = 9.0
_Hits = tuple[np.ndarray, np.ndarray, np.ndarray]  # direction, node, share of the link


@dataclass(frozen=True, eq=False)
class DeadEnds:
    """The missing links, but for those that only leave the window."""

    direction: np.ndarray
    node: np.ndarray
    reach: np.ndarray  # cells, 0 to 1: from the node to its wall or ledge
    rim: np.ndarray  # the edge of `Patch.rims` that makes it a ledge, or -1
    index: np.ndarray  # (4, nodes + 1): each link's place in these arrays, or -1


def find_dead_ends(
    patch: Patch, samples: Samples, floors: Floors, headroom: np.ndarray, near: np.ndarray
) -> DeadEnds:
    """Removes the links that walls cut from `floors`. Only the faces marked `near` can be in the way."""
    found = [hits for axis in (0, 1) for hits in _hit_walls(patch, floors, axis, near)]
    blocks = tuple(np.concatenate(part) for part in zip(*found[0::2], strict=True))
    toes = tuple(np.concatenate(part) for part in zip(*found[1::2], strict=True))
    beyond = floors.links[blocks[0], blocks[1]]
    floors.unlink(blocks[0], blocks[1])

    direction, node = _missing_links(floors)
    index = np.full(floors.links.shape, -1, np.int32)
    index[direction, node] = np.arange(len(node))
    reach = np.full(len(node) + 1, _UNKNOWN)  # the last entry takes the hits on live links
    for hit_direction, hit_node, share in (blocks, (blocks[0] ^ 2, beyond, 1 - blocks[2]), toes):
        np.minimum.at(reach, index[hit_direction, hit_node], share)

    ledge, rim = _ledges(patch, samples, floors, direction, node, index)
    rim[ledge >= reach[:-1]] = -1
    reach[:-1] = np.minimum(reach[:-1], ledge)
    reach[-1] = _UNKNOWN

    unknown = np.flatnonzero(reach[:-1] == _UNKNOWN)
    reach[unknown] = _under_sloping_ceiling(floors, headroom, direction[unknown], node[unknown])
    for _ in range(2):  # the side of a grating, say: do as the links beside it do
        unknown = unknown[reach[unknown] == _UNKNOWN]
        ahead = direction[unknown]
        beside = [reach[index[ahead, floors.links[(ahead + turn) & 3, node[unknown]]]] for turn in (1, 3)]
        reach[unknown] = np.minimum(*beside)
    reach[reach == _UNKNOWN] = 0
    return DeadEnds(direction, node, reach[:-1], rim, index)


def _missing_links(floors: Floors) -> tuple[np.ndarray, np.ndarray]:
    direction, node = quotient_and_rest(np.flatnonzero(floors.links.ravel() == floors.none), floors.none + 1)
    width = floors.lattice.width
    row, column = quotient_and_rest(floors.cell[node], width)
    along = np.where(direction & 1, row, column)
    real = (node != floors.none) & (along != np.where(direction < 2, width - 2, 1))
    return direction[real], node[real]


def _hit_walls(patch: Patch, floors: Floors, axis: int, near_faces: np.ndarray) -> tuple[_Hits, _Hits]:
    """Hits that block a link, and lower ones that only say where a link ends if it is missing anyway."""
    lattice = patch.lattice
    steep, rims = patch.steep_cuts(axis, near_faces), patch.rim_cuts[axis]
    rims = rims.select(np.flatnonzero((patch.rims.bare | (patch.rims.kind == LID))[rims.source]))
    cuts = Cuts(*map(np.concatenate, zip(vars(steep).values(), vars(rims).values(), strict=True)))
    step = np.repeat([lattice.step, lattice.rise], [len(steep.line), len(rims.line)]) + lattice.slack
    has_toe = np.concatenate([patch.kind[steep.source] == SLOPE, patch.rims.kind[rims.source] == LID])
    toe = np.repeat([lattice.slack, -lattice.slack], [len(steep.line), len(rims.line)])
    least = np.where(has_toe, toe, step)

    first, last = patch.lines(axis)
    begin = np.clip(np.floor(cuts.start), first, last).astype(np.intp)
    cut, along = expand_ranges(begin, np.clip(np.floor(cuts.end) + 1, first, last).astype(np.intp) - begin)
    gradient = ((cuts.end_z - cuts.start_z) / np.maximum(cuts.end - cuts.start, 1e-12))[cut]
    whole_start, whole_end = cuts.start[cut] - along, cuts.end[cut] - along
    start, end = np.maximum(whole_start, 0), np.minimum(whole_end, 1)
    start_z = cuts.start_z[cut] + gradient * (start - whole_start)
    end_z = cuts.end_z[cut] - gradient * (whole_end - end)
    top = np.maximum(start_z, end_z)
    head = lattice.height - lattice.slack
    lowest, highest = np.minimum(start_z, end_z) - head, top - least[cut]
    cells = patch.cells(axis, along, cuts.line[cut])

    directions, nodes, shares, blocking = [], [], [], []
    for backward in (False, True):
        piece, node = floors.between(cells + backward * (lattice.width if axis else 1), lowest, highest)
        z, source = floors.z[node], cut[piece]
        near, far = (1 - end[piece], 1 - start[piece]) if backward else (start[piece], end[piece])
        near_z, far_z = (end_z[piece], start_z[piece]) if backward else (start_z[piece], end_z[piece])
        enter, _ = clip_to_heights(near_z, far_z, z + least[source], z + head)
        directions.append(np.full(len(node), axis + 2 * backward))
        nodes.append(node)
        shares.append(near + (far - near) * enter)
        blocking.append(top[piece] > z + step[source])
    direction, node, share, blocks = map(np.concatenate, (directions, nodes, shares, blocking))
    return (direction[blocks], node[blocks], share[blocks]), (
        direction[~blocks],
        node[~blocks],
        share[~blocks],
    )


def _ledges(
    patch: Patch, samples: Samples, floors: Floors, direction: np.ndarray, node: np.ndarray, index: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far along each missing link its floor ends, and at which rim, unless it reaches the next point."""
    lattice = patch.lattice
    rise = lattice.rise + lattice.slack
    ends, rim = np.full(len(node) + 1, -1.0), np.full(len(node) + 1, -1)
    for ahead in range(4):
        axis, forward = ahead & 1, ahead < 2
        cuts = patch.floor_ends[ahead]
        first, last = patch.lines(axis)
        cuts = cuts.select(np.flatnonzero((cuts.start > first) & (cuts.start < last)))
        along = np.ceil(cuts.start).astype(np.intp) - forward
        end, at = floors.between(
            patch.cells(axis, along, cuts.line), cuts.start_z - rise, cuts.start_z + rise
        )
        link, share = index[ahead, at], np.abs(cuts.start - along)[end]
        np.maximum.at(ends, link, share)
        furthest = share == ends[link]
        rim[link[furthest]] = cuts.source[end[furthest]]

    ended = np.flatnonzero(ends[:-1] >= 0)
    offsets = np.array([1, lattice.width, -1, -lattice.width])
    heights = np.rint(floors.z[node[ended]] / QUANTUM).astype(np.int64) - samples.base
    wanted = (floors.cell[node[ended]] + offsets[direction[ended]]) << HEIGHT_BITS | heights
    reach = round(rise / QUANTUM)
    first = np.searchsorted(samples.keys, wanted - reach)
    link, sample = expand_ranges(first, np.searchsorted(samples.keys, wanted + reach, "right") - first)
    goes_on = np.bincount(link[samples.flags[sample] >= FIRM], minlength=len(ended)) > 0
    ledge = np.full(len(node), _UNKNOWN)
    ledge[ended[~goes_on]] = ends[ended[~goes_on]]
    return ledge, rim[:-1]


def _under_sloping_ceiling(
    floors: Floors, headroom: np.ndarray, direction: np.ndarray, node: np.ndarray
) -> np.ndarray:
    """Where the headroom, shrinking as it has over the last cell, becomes too low."""
    loss = (headroom[floors.links[direction ^ 2, node]] - headroom[node]) * QUANTUM
    spare = np.maximum(headroom[node] * QUANTUM - floors.lattice.height, 0)
    closes = (
        (floors.links[direction ^ 2, node] != floors.none)
        & (loss > 0)
        & (loss < floors.lattice.height)
        & (spare <= 1.1 * loss)
    )
    return np.where(closes, np.minimum(spare / np.where(closes, loss, 1), 1), _UNKNOWN)
