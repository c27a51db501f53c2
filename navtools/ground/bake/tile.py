"""One square of a baked navmesh, and its stored form."""

import struct
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.errors import NavError

TileKey = tuple[int, int]

FORMAT_VERSION = 1
_HEADER = struct.Struct("<IqqQII")


@dataclass(frozen=True, eq=False)
class Tile:
    """Neighbouring tiles have bit-identical vertices along the side that they share."""

    key: TileKey
    input_hash: int  # 64 bits over the settings, triangles and markup that reach the tile
    vertices: np.ndarray  # (V, 3) float64, metres, Z up
    triangles: np.ndarray  # (T, 3) int32
    neighbors: np.ndarray  # (T, 3) int32, within the tile
    areas: np.ndarray  # (T,) uint8
    doors: np.ndarray  # (T,) int32

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(
            FORMAT_VERSION, *self.key, self.input_hash, len(self.vertices), len(self.triangles)
        )
        integers = (self.triangles, self.neighbors, self.areas, self.doors)
        body = self.vertices.astype("<f8").tobytes() + b"".join(a.astype("<i4").tobytes() for a in integers)
        return header + zlib.compress(body, 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            version, x, y, input_hash, vertex_count, count = _HEADER.unpack_from(data)
            if version > FORMAT_VERSION:
                raise NavError("This navmesh was saved by a newer navtools. Update navtools, or bake again.")
            body = zlib.decompress(data[_HEADER.size :])
            vertices = np.frombuffer(body, "<f8", 3 * vertex_count).reshape(-1, 3)
            integers = np.frombuffer(body, "<i4", 8 * count, vertices.nbytes)
        except (struct.error, zlib.error, ValueError) as error:
            raise NavError("A stored navmesh tile is damaged. Bake again.") from error
        triangles, neighbors, areas, doors = np.split(integers, [3 * count, 6 * count, 7 * count])
        return cls(
            (x, y),
            input_hash,
            vertices,
            triangles.reshape(-1, 3),
            neighbors.reshape(-1, 3),
            areas.astype(np.uint8),
            doors,
        )
