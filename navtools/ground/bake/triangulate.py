"""Stage 9: triangulate each sheet, and add vertices where the triangles stray from the floor."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from ...geometry.arrays import connected_components, expand_ranges, hash_rows
from ...geometry.native import mathutils
from .erode import BAND, Clearance
from .floors import Floors
from .relief import Relief
from .scan import cut_triangles
from .sheets import Sheets
from .simplify import Polygons

_STRIDE = 4  # cells between height checks where the floor does not bend
_MOST_ROUNDS = 40


@dataclass(frozen=True, eq=False)
class Probes:
    """The nodes at which heights are checked, in order of sheet, row and column."""

    keys: np.ndarray  # (sheet × side + row) × side + column
    side: int
    at: np.ndarray
    z: np.ndarray
    tolerance: np.ndarray


@dataclass(frozen=True, eq=False)
class Surface:
    at: np.ndarray  # complex, in cells from the tile's corner
    z: np.ndarray
    triangles: np.ndarray


class TangledSheetsError(Exception):
    """Simplifying has made the edges of these sheets cross."""

    def __init__(self, sheets: np.ndarray) -> None:
        super().__init__(f"The edges of sheets {sheets} cross")
        self.sheets = sheets


def choose_probes(floors: Floors, clearance: Clearance, relief: Relief, sheets: Sheets) -> Probes:
    lattice = floors.lattice
    side = lattice.tile_cells + 1
    grid = np.zeros((lattice.width, lattice.width), bool)
    grid[lattice.margin :: _STRIDE, lattice.margin :: _STRIDE] = True
    nodes = np.flatnonzero((grid.ravel()[floors.cell] | relief.bends) & (sheets.span_of_node >= 0))
    at, span = floors.positions(nodes) - lattice.margin * (1 + 1j), sheets.span_of_node[nodes]
    row, column = at.imag.astype(np.intp), at.real.astype(np.intp)
    inner = (clearance.squared[nodes] >= (lattice.radius + BAND - 0.1) ** 2) & ~sheets.is_seam[span]
    inner &= (np.minimum(row, column) > 0) & (np.maximum(row, column) < lattice.tile_cells)
    keys = ((sheets.span_sheets[0, span] * side + row) * side + column)[inner]
    order = np.argsort(keys, kind="stable")
    nodes = nodes[inner][order]
    return Probes(keys[order], side, at[inner][order], relief.z[nodes], relief.tolerance[nodes])


def triangulate(polygons: Polygons, probes: Probes) -> Surface:
    at, z = np.concatenate([polygons.at, probes.at]), np.concatenate([polygons.z, probes.z])
    outlines = _outlines(polygons)
    sheet_of_probe = probes.keys // probes.side**2
    bumpy = _bumpy_sheets(polygons, probes, sheet_of_probe)
    unused = np.ones(len(probes.z), bool)
    done: dict[int, np.ndarray] = {}
    checked = np.empty(0, np.uint64)
    waiting = list(outlines)
    for _ in range(_MOST_ROUNDS):
        if not waiting:
            break
        triangles, sheet = _delaunay(at, {number: outlines[number] for number in waiting})
        done.update(zip(waiting, np.split(triangles, np.searchsorted(sheet, waiting[1:])), strict=True))

        names = hash_rows(*np.sort(triangles, axis=1).T)
        new = bumpy[sheet] & ~np.isin(names, checked)
        checked = names
        worst = _worst_probes(at, z, triangles[new], sheet[new], probes, unused)
        unused[worst] = False
        waiting, starts = (values.tolist() for values in np.unique(sheet_of_probe[worst], return_index=True))
        for number, added in zip(waiting, np.split(worst + len(polygons.at), starts[1:]), strict=False):
            vertices, edges = outlines[number]
            outlines[number] = np.concatenate([vertices, added]), edges
    used, triangles = np.unique(
        np.concatenate([np.empty((0, 3), np.intp), *done.values()]), return_inverse=True
    )
    return Surface(at[used], z[used], triangles.reshape(-1, 3))


def _outlines(polygons: Polygons) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """Per sheet: its vertices, and its edges as (E, 2) places among those."""
    count = len(polygons.at)
    order = np.argsort(polygons.sheet, kind="stable")
    sheet, edges = polygons.sheet[order], polygons.edges[:, order].T
    # A loop that simplifies to a line has no area. Its edges would only confuse the others.
    forward, backward = (hash_rows(sheet, *ends) for ends in (edges.T, edges.T[::-1]))
    real = ~np.isin(forward, backward)
    sheet, edges = sheet[real], edges[real]
    keys, places = np.unique(sheet[:, None] * count + edges, return_inverse=True)
    numbers, edge_starts = np.unique(sheet, return_index=True)
    vertex_starts = np.searchsorted(keys, numbers * count)
    places = places.reshape(-1, 2) - vertex_starts[np.searchsorted(numbers, sheet), None]
    parts = zip(
        np.split(keys % max(count, 1), vertex_starts[1:]), np.split(places, edge_starts[1:]), strict=True
    )
    return dict(zip(numbers.tolist(), parts, strict=False))


def _bumpy_sheets(polygons: Polygons, probes: Probes, sheet_of_probe: np.ndarray) -> np.ndarray:
    """Per sheet: whether it is anything but level."""
    level = np.zeros(max(polygons.sheet.max(initial=0), sheet_of_probe.max(initial=0)) + 1)
    level[polygons.sheet] = polygons.z[polygons.edges[0]]
    bumpy = np.zeros(len(level), bool)
    bumpy[polygons.sheet[np.abs(polygons.z[polygons.edges[0]] - level[polygons.sheet]) > 1e-3]] = True
    bumpy[sheet_of_probe[np.abs(probes.z - level[sheet_of_probe]) > 1e-3]] = True
    return bumpy


def _delaunay(
    at: np.ndarray, outlines: dict[int, tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray]:
    """The triangles inside each outline, and their sheets."""
    delaunay_2d_cdt = mathutils("geometry").delaunay_2d_cdt
    plan = at.view(np.float64).reshape(-1, 2)
    faces, face_counts, tangled = [], [], []
    for number, (vertices, edges) in outlines.items():
        points, _, found, *_ = delaunay_2d_cdt(plan[vertices].tolist(), edges.tolist(), [], 0, 1e-5, False)
        if len(points) != len(vertices):
            tangled.append(number)
        faces += found
        face_counts.append(len(found))
    if tangled:
        raise TangledSheetsError(np.array(tangled))

    # Sheets share the vertices of their seams, so each gets its own numbers for now.
    numbers = np.array(list(outlines))
    vertex_counts = [len(vertices) for vertices, _ in outlines.values()]
    offsets = np.cumsum(vertex_counts) - vertex_counts
    triangles = np.fromiter(chain.from_iterable(faces), np.intp, 3 * len(faces)).reshape(-1, 3)
    triangles += np.repeat(offsets, face_counts)[:, None]
    sheet = np.repeat(numbers, face_counts)
    edges = np.concatenate(
        [edges + offset for (_, edges), offset in zip(outlines.values(), offsets, strict=True)]
    )
    inside, wrong = _inside(triangles, edges)
    if len(wrong):
        raise TangledSheetsError(np.unique(np.repeat(numbers, vertex_counts)[wrong]))
    return np.concatenate([vertices for vertices, _ in outlines.values()])[triangles[inside]], sheet[inside]


def _inside(triangles: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flood the triangles from the left of the edges. Also gives vertices of edges at which that fails."""
    if not len(triangles):
        return np.zeros(0, bool), edges[:, 0]
    starts, ends = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    keys = starts << 32 | ends
    order = np.argsort(keys)
    keys = keys[order]

    def half_edge(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        wanted = start << 32 | end
        place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[place] == wanted, order[place], -1)

    twin, left = half_edge(ends, starts), half_edge(*edges.T)
    if (left < 0).any():
        return np.zeros(0, bool), edges[left < 0, 0]
    right = twin[left]
    twin[left] = twin[right[right >= 0]] = -1
    joined = np.flatnonzero(twin > np.arange(len(twin)))
    region = connected_components(len(triangles), joined // 3, twin[joined] // 3)
    inside = np.zeros(len(triangles), bool)
    inside[region[left // 3]] = True
    return inside[region], edges[(right >= 0) & inside[region[right // 3]], 0]


def _worst_probes(
    at: np.ndarray,
    z: np.ndarray,
    triangles: np.ndarray,
    sheet: np.ndarray,
    probes: Probes,
    unused: np.ndarray,
) -> np.ndarray:
    """The probe that each triangle misses most, if any is beyond its tolerance."""
    corners = triangles.T
    cuts = cut_triangles(at.real[corners], at.imag[corners], z[corners], 1, probes.side - 2)
    row_keys = (sheet[cuts.source] * probes.side + cuts.line) * probes.side
    first = np.searchsorted(probes.keys, row_keys + np.ceil(cuts.start).astype(np.intp))
    cut, probe = expand_ranges(
        first, np.searchsorted(probes.keys, row_keys + np.ceil(cuts.end).astype(np.intp)) - first
    )
    gradient = (cuts.end_z - cuts.start_z) / np.maximum(cuts.end - cuts.start, 1e-9)
    heights = cuts.start_z[cut] + gradient[cut] * (probes.at.real[probe] - cuts.start[cut])
    error = np.abs(heights - probes.z[probe]) / probes.tolerance[probe]
    missed = np.flatnonzero((error > 1) & unused[probe])
    missed = missed[np.argsort(error[missed], kind="stable")]
    worst = np.full(len(triangles), -1)
    worst[cuts.source[cut[missed]]] = probe[missed]
    return np.unique(worst[worst >= 0])
