"""Between Blender's curves and splines in metres."""

import math
from typing import Any

import bpy
import numpy as np

from ...geometry.spline import Spline, angles_between, lengths, unit
from ..units import world_matrix

_PARTS = ("co", "handle_left", "handle_right")
_SHORTEST = 1.0  # units: handles shrink no further, so that they can grow back
_NURBS_STEPS = 4  # Bézier points for each control point of a NURBS curve


def control_points(points: Any) -> np.ndarray:
    """(3, N, 3) float32: the points, left handles and right handles, in the curve's own coordinates."""
    controls = np.empty((3, len(points), 3), np.float32)
    for part, values in zip(_PARTS, controls, strict=True):
        points.foreach_get(part, values.ravel())
    return controls


def read_spline(scene: bpy.types.Scene, obj: bpy.types.Object, source: bpy.types.Spline) -> Spline | None:
    """Any kind of Blender spline; None if it has fewer than two points. A closed one ends at its start."""
    matrix = world_matrix(scene, obj)
    closed = source.use_cyclic_u
    if source.type == "BEZIER":
        controls = control_points(source.bezier_points) @ matrix[:3, :3].T + matrix[:3, 3]
        if controls.shape[1] < 2:
            return None
        return Spline.from_handles(*(np.concatenate([controls, controls[:, :1]], 1) if closed else controls))
    weighted = np.array([point.co for point in source.points]).reshape(-1, 4)
    if len(weighted) < 2:
        return None
    points = weighted[:, :3] @ matrix[:3, :3].T + matrix[:3, 3]
    if source.type == "NURBS":
        return _nurbs(points, weighted[:, 3], source)
    return Spline.polyline(np.concatenate([points, points[:1]]) if closed else points)


def write_spline(scene: bpy.types.Scene, obj: bpy.types.Object, spline: Spline) -> None:
    """Replace the curve. Its handles are aligned where the spline is smooth, and free at its corners."""
    obj.data.splines.clear()
    points = obj.data.splines.new("BEZIER").bezier_points
    points.add(len(spline.points) - 1)
    controls = to_local(scene, obj, np.stack([spline.points, *spline.handles()])).astype(np.float32)
    for part, values in zip(_PARTS, controls, strict=True):
        points.foreach_set(part, values.ravel())
    smooth = angles_between(unit(spline.arrive), unit(spline.leave)) < 1e-4
    for index in np.flatnonzero(smooth & (lengths(spline.arrive) * lengths(spline.leave) > 1e-6)).tolist():
        points[index].handle_left_type = points[index].handle_right_type = "ALIGNED"
    obj.data.update_tag()


def move_end(scene: bpy.types.Scene, obj: bpy.types.Object, end: int, position: np.ndarray) -> None:
    """Move the first (0) or last (-1) point with its handles. It works in Edit Mode too.

    The handles of its segment keep their share of the segment's length, so that a shorter road does not kink.
    """
    points = obj.data.splines[0].bezier_points
    controls = control_points(points)
    first, second = (-2, -1) if end else (0, 1)
    before = math.dist(controls[0, second], controls[0, first])
    controls[:, end] += to_local(scene, obj, position) - controls[0, end]
    scale = max(math.dist(controls[0, second], controls[0, first]), _SHORTEST) / max(before, _SHORTEST)
    for side, index in ((2, first), (1, second)):
        controls[side, index] = controls[0, index] + (controls[side, index] - controls[0, index]) * scale
    for part, values in zip(_PARTS, controls, strict=True):
        points.foreach_set(part, values.ravel())
    points[end].handle_left_type = points[end].handle_left_type  # has Blender place the automatic handles
    obj.data.update_tag()


def aim_end(scene: bpy.types.Scene, obj: bpy.types.Object, end: int, direction: np.ndarray) -> None:
    """Make the curve run along a unit direction, from start to end, at its first (0) or last (-1) point."""
    points = obj.data.splines[0].bezier_points
    matrix = world_matrix(scene, obj)
    here, beside = (matrix[:3] @ (*points[index].co, 1) for index in (end, -2 if end else 1))
    reach = direction * lengths(beside - here) * 0.38
    point = points[end]
    point.handle_left_type = point.handle_right_type = "FREE"
    point.handle_left, point.handle_right = to_local(scene, obj, np.stack([here - reach, here + reach]))
    point.handle_left_type = point.handle_right_type = "ALIGNED"


def to_local(scene: bpy.types.Scene, obj: bpy.types.Object, positions: np.ndarray) -> np.ndarray:
    matrix = world_matrix(scene, obj)
    return (positions - matrix[:3, 3]) @ np.linalg.pinv(matrix[:3, :3]).T


def _nurbs(points: np.ndarray, weights: np.ndarray, source: bpy.types.Spline) -> Spline:
    """Uniform knots, clamped with Endpoint on, as Blender lays them."""
    degree = min(source.order_u, len(points)) - 1
    controls = np.column_stack([points * weights[:, None], weights])
    if source.use_cyclic_u:
        controls = np.concatenate([controls, controls[:degree]])
    count = len(controls)
    knots = np.arange(count + degree + 1.0)
    if source.use_endpoint_u and not source.use_cyclic_u:
        knots = knots.clip(degree, count)

    def at(parameters: np.ndarray) -> np.ndarray:
        t = parameters.clip(degree, count - 1e-9)[:, None]
        basis = ((knots[:-1] <= t) & (t < knots[1:])).astype(float)
        for order in range(1, degree + 1):
            rising = (t - knots[:-order]) / np.maximum(knots[order:] - knots[:-order], 1e-12) * basis
            basis = rising[:, :-1] + (basis - rising)[:, 1:]
        homogeneous = basis @ controls
        return homogeneous[:, :3] / np.maximum(homogeneous[:, 3:], 1e-12)

    parameters, step = np.linspace(degree, count, (count - degree) * _NURBS_STEPS + 1), 1e-5
    on_curve = at(parameters)
    leave = (at(parameters[:-1] + step) - on_curve[:-1]) / (step * _NURBS_STEPS)
    arrive = (on_curve[1:] - at(parameters[1:] - step)) / (step * _NURBS_STEPS)
    return Spline.from_segments(on_curve, leave, arrive)
