"""Boxes, ramps and stairs for the samples, in metres."""

from collections.abc import Sequence

import bpy
import numpy as np

from ..navtools.blender.nav_objects import fill_mesh
from ..navtools.blender.units import place

Point = Sequence[float]
Colour = tuple[float, float, float]

_FACES = np.array([(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)])


def block(low: Point, high: Point) -> np.ndarray:
    """The 8 corners of a box: x changes fastest, then y, then z."""
    return np.array(
        [[(low, high)[corner >> axis & 1][axis] for axis in range(3)] for corner in range(8)], float
    )


def ramp(low: Point, high: Point, rise: float) -> np.ndarray:
    """A box whose +X end is `rise` higher."""
    corners = block(low, high)
    corners[1::2, 2] += rise
    return corners


def stairs(x: float, y0: float, y1: float, z: float, rise: float, run: float, count: int) -> list[np.ndarray]:
    """Solid steps that climb `rise` over `run` along X; a negative run goes toward -X."""
    edges = x + run * np.arange(count + 1) / count
    return [
        block(
            (min(edges[step : step + 2]), y0, z),
            (max(edges[step : step + 2]), y1, z + rise * (step + 1) / count),
        )
        for step in range(count)
    ]


def sample_material(scene: bpy.types.Scene, name: str, colour: Colour) -> bpy.types.Material:
    """This sample's own: the file may have another of that name, which is the designer's."""
    for obj in scene.objects:
        if obj.active_material and obj.active_material.name.split(".")[0] == name:
            return obj.active_material
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    return material


def add_solid(
    scene: bpy.types.Scene, name: str, blocks: Sequence[np.ndarray], material: str, colour: Colour
) -> bpy.types.Object:
    """One object in the Level collection, with its origin under its middle."""
    vertices = np.concatenate(blocks)
    origin = np.append((vertices.min(axis=0) + vertices.max(axis=0))[:2] / 2, vertices[:, 2].min())
    mesh = bpy.data.meshes.new(name)
    fill_mesh(scene, mesh, vertices - origin, np.concatenate([_FACES + 8 * n for n in range(len(blocks))]))
    mesh.materials.append(sample_material(scene, material, colour))
    obj = bpy.data.objects.new(name, mesh)
    place(scene, obj, origin)
    level = next((each for each in scene.collection.children if each.name.startswith("Level")), None)
    if level is None:
        level = bpy.data.collections.new("Level")
        scene.collection.children.link(level)
    level.objects.link(obj)
    return obj
