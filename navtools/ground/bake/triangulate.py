"""Stage 9: triangulate each sheet, and add vertices where the triangles stray from the floor."""

from itertools import chain

import numpy as np

from ...geometry.arrays import connected_components, hash_rows, run_starts
from ...geometry.native import mathutils
from .probes import Landmarks, Probes, worst_probes
from .simplify import Polygons
from .surface import Surface, surface_of

_MOST_ROUNDS = 40


class TangledSheetsError(Exception):
    """Simplifying has made the edges of these sheets cross."""

    def __init__(self, sheets: np.ndarray) -> None:
        super().__init__(f"The edges of sheets {sheets} cross")
        self.sheets = sheets


def triangulate(polygons: Polygons, probes: Probes, landmarks: Landmarks) -> Surface:
    at = np.concatenate([polygons.at, probes.at, landmarks.at])
    z = np.concatenate([polygons.z, probes.z, landmarks.z])
    outlines = _outlines(polygons)
    _add_vertices(outlines, landmarks.sheet, np.arange(len(at) - len(landmarks.at), len(at)))
    sheet_of_probe = probes.keys // probes.side**2
    bumpy = _bumpy_sheets(polygons, probes, sheet_of_probe)
    unused = ~np.isin(probes.at, np.rint(landmarks.at))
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
        worst = worst_probes(at, z, triangles[new], sheet[new], probes, unused)
        unused[worst] = False
        waiting = _add_vertices(outlines, sheet_of_probe[worst], worst + len(polygons.at))
    triangles = np.concatenate([np.empty((0, 3), np.intp), *done.values()])
    for vertex in polygons.lent:
        triangles = _without_vertex(at, triangles, vertex)
    return surface_of(at, z, triangles)


def _without_vertex(at: np.ndarray, triangles: np.ndarray, vertex: int) -> np.ndarray:
    """Triangulate afresh the fan round a vertex that lies on a straight stretch of the outline."""
    faces, corner = np.nonzero(triangles == vertex)
    starts, ends = (triangles[faces, (corner + turn) % 3] for turn in (1, 2))
    closing = np.setdiff1d(ends, starts), np.setdiff1d(starts, ends)
    vertices, edges = np.unique(np.hstack([(starts, ends), closing]), return_inverse=True)
    fan, _ = _delaunay(at, {0: (vertices, edges.reshape(2, -1).T)})
    return np.concatenate([np.delete(triangles, faces, axis=0), fan])


def _add_vertices(
    outlines: dict[int, tuple[np.ndarray, np.ndarray]], sheet: np.ndarray, added: np.ndarray
) -> list[int]:
    """`sheet` is sorted. Gives the sheets that changed."""
    starts = run_starts(sheet)
    for number, vertices in zip(sheet[starts].tolist(), np.split(added, starts[1:]), strict=False):
        outlines[number] = np.concatenate([outlines[number][0], vertices]), outlines[number][1]
    return sheet[starts].tolist()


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
