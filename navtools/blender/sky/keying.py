"""Flights as keyframes. The preview's are on stand-ins, which a model follows until it is baked."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.derived import content_hash
from ...core.errors import NavError
from ...sky.track import Track
from ..animation import drive, fcurves_of, remove_fcurves, write_keys
from ..nav_objects import is_alive, is_elsewhere, new_nav_object, remove_nav_object
from ..units import metres_per_unit, place, world_matrix
from .flights import STAND_IN, flyer_of, frames_per_second
from .poses import frame_count, multiply, poses_of
from .stand_in import PROPERTIES, STANCE, add_properties, shape_stand_in

_FOLLOWING = {"Flight Location": "COPY_LOCATION", "Flight Rotation": "COPY_ROTATION"}
_OURS = "navtools_flight"  # marks an action that may be written over


def key_preview(flight: Any, member: Any, track: Track, starts_on_ground: bool) -> None:
    """The stand-in shows unless a model follows it, or has been baked with this very flight."""
    stand_in, body = _stand_in(flight, member), _body(member)
    _attach(member)
    _key(flight, stand_in, member if body else None, track, starts_on_ground)
    _hide(stand_in, body is not None or is_baked_with(flight, member, track))


def park(flight: Any, position: np.ndarray) -> None:
    """With nowhere to fly, the flyers wait at the start."""
    for member in flight.members:
        stand_in = _stand_in(flight, member)
        _attach(member)
        _drop_action(stand_in)
        _hide(stand_in, _body(member) is not None)
        place(flight.id_data, stand_in, position)


def bake(flight: Any, tracks: Sequence[Track], starts_on_ground: Sequence[bool]) -> list[bpy.types.Object]:
    """Give each model keys of its own and let it go, and mark the changes of motion. Returns the models."""
    scene, fps = flight.id_data, frames_per_second(flight.id_data)
    for member, track, on_ground in zip(flight.members, tracks, starts_on_ground, strict=True):
        model = _body(member) or baked_model(member) or _make_model(flight, member)
        _detach(member)
        _key(flight, model, member, track, on_ground)
        member.body, member.baked, member.baked_track = None, model, _track_hash(flight, track)
        _hide(member.stand_in, True)
    _remove_markers(flight)
    changes = {
        flight.first_frame + round(seconds * fps): str(motion) for seconds, motion in tracks[0].changes()
    }
    for frame, motion in changes.items():
        scene.timeline_markers.new(motion, frame=frame).select = False
    flight["markers"] = {str(frame): motion for frame, motion in changes.items()}
    scene.frame_end = max(scene.frame_end, last_frame(flight, tracks))
    return [member.baked for member in flight.members]


def baked_model(member: Any) -> bpy.types.Object | None:
    return member.baked if is_alive(member.id_data, member.baked) else None


def is_baked_with(flight: Any, member: Any, track: Track) -> bool:
    return baked_model(member) is not None and member.baked_track == _track_hash(flight, track)


def last_frame(flight: Any, tracks: Sequence[Track]) -> int:
    fps = frames_per_second(flight.id_data)
    return flight.first_frame + max(frame_count(track, fps) for track in tracks) - 1


def follow_picks(flight: Any) -> None:
    """Let go of models that are no longer picked. Those that are must not stand in their own way."""
    for member in flight.members:
        if member.attached != member.body:
            _detach(member)
        for obj in (body, *body.children_recursive) if (body := _body(member)) else ():
            if obj.navtools.role != "IGNORE" and obj.is_editable and not obj.navtools.kind:
                obj.navtools.role = "IGNORE"


def has_stand_in(member: Any) -> bool:
    return is_alive(member.id_data, member.stand_in)


def model_axes(member: Any) -> Matrix:
    """The rotation that puts a model's nose on +Y and its back on +Z."""
    forward, up = (_axis(name) for name in (member.forward, member.up))
    if forward.dot(up):
        raise NavError("The model's Forward and Up are on one axis. Choose two different axes.")
    return Matrix([forward.cross(up), forward, up])


def _axis(name: str) -> Vector:
    return Vector([float(f"{name[0]}1") * (letter == name[1]) for letter in "XYZ"])


def _body(member: Any) -> bpy.types.Object | None:
    return member.body if is_alive(member.id_data, member.body) and member.body.is_editable else None


def _track_hash(flight: Any, track: Track) -> str:
    """A few hundred of its rows tell it from another, and take no time while a panel is drawn."""
    rows = track.rows[:: len(track.rows) // 256 + 1].round(3) + 0.0
    return content_hash(rows, len(track.rows), flight.first_frame, frames_per_second(flight.id_data))


def _hide(stand_in: bpy.types.Object, hidden: bool) -> None:
    if stand_in.hide_viewport != hidden:
        stand_in.hide_viewport = hidden


def set_member_count(flight: Any, count: int) -> None:
    while len(flight.members) < count:
        flight.members.add()
    for index in reversed(range(count, len(flight.members))):
        member = flight.members[index]
        _detach(member)
        if member.stand_in and not is_elsewhere(flight.id_data, member.stand_in):
            _drop_action(member.stand_in)
            remove_nav_object(member.stand_in)
        flight.members.remove(index)


def _stand_in(flight: Any, member: Any) -> bpy.types.Object:
    scene = flight.id_data
    if not has_stand_in(member):
        name = f"{flight.name} Flyer"
        member.stand_in = new_nav_object(scene, STAND_IN, name, bpy.data.meshes.new(name))
        shape_stand_in(member.stand_in)
    member.stand_in.scale = [flyer_of(flight).radius / metres_per_unit(scene)] * 3
    return member.stand_in


def _make_model(flight: Any, member: Any) -> bpy.types.Object:
    """A stand-in that is an ordinary object, so that it renders and exports."""
    model = bpy.data.objects.new(flight.name, bpy.data.meshes.new(flight.name))
    model.navtools.role, model.scale = "IGNORE", member.stand_in.scale
    shape_stand_in(model)
    flight.id_data.collection.objects.link(model)
    member.forward, member.up, member.stance = "+Y", "+Z", STANCE * flyer_of(flight).radius
    return model


def _attach(member: Any) -> None:
    body = _body(member)
    _detach(member)
    if body is None:
        return
    for name, kind in _FOLLOWING.items():
        constraint = body.constraints.new(kind)
        constraint.name, constraint.target = name, member.stand_in
    add_properties(body)
    for name in PROPERTIES:
        drive(body, f'["{name}"]', name, member.stand_in, name)
    member.attached = body


def _detach(member: Any) -> None:
    body, member.attached = member.attached, None
    if body and not is_elsewhere(member.id_data, body):
        for constraint in [each for each in body.constraints if each.name in _FOLLOWING]:
            body.constraints.remove(constraint)
        for name in PROPERTIES:
            if name in body:
                body.driver_remove(f'["{name}"]')


def _key(flight: Any, obj: bpy.types.Object, model: Any, track: Track, on_ground: bool) -> None:
    """`model` is the member whose axes and standing height count; None for a stand-in's own."""
    scene, flyer = flight.id_data, flyer_of(flight)
    stance = model.stance if model else STANCE * flyer.radius
    poses = poses_of(track, flyer, frames_per_second(scene), on_ground, stance)
    positions, rotations = poses.positions, poses.rotations
    if model:
        rotations = multiply(rotations, np.array(model_axes(model).to_quaternion()))
    if obj.parent:
        to_parent = np.linalg.pinv(world_matrix(scene, obj.parent) @ np.array(obj.matrix_parent_inverse))
        positions = positions @ to_parent[:3, :3].T + to_parent[:3, 3]
        rotations = multiply(np.array(Matrix(to_parent.tolist()).to_quaternion()), rotations)
    else:
        positions = positions / metres_per_unit(scene)
    _own_action(obj, flight.name)
    remove_fcurves(obj, {"rotation_euler", "rotation_axis_angle"})
    obj.rotation_mode = "QUATERNION"
    add_properties(obj)
    frames = flight.first_frame + np.arange(len(positions))
    write_keys(obj, "location", frames, positions)
    write_keys(obj, "rotation_quaternion", frames, rotations)
    for name, values in poses.properties.items():
        (fcurve,) = write_keys(obj, f'["{name}"]', frames, values)
        fcurve.extrapolation = "LINEAR" if name == "wingbeat" and poses.hovers_on else "CONSTANT"


def _own_action(obj: bpy.types.Object, name: str) -> None:
    """The designer's own action is kept in the file. Its copy carries the rest of their animation on."""
    animation = obj.animation_data or obj.animation_data_create()
    action = animation.action
    if action and action.get(_OURS) and action.users == 1:
        return
    if action and action.is_editable and not action.get(_OURS):
        action.use_fake_user = True
    animation.action = action.copy() if fcurves_of(obj) else bpy.data.actions.new(name)
    animation.action.name, animation.action.use_fake_user, animation.action[_OURS] = name, False, True


def _drop_action(stand_in: bpy.types.Object) -> None:
    action = stand_in.animation_data and stand_in.animation_data.action
    stand_in.animation_data_clear()
    if action and not action.users:
        bpy.data.actions.remove(action)


def _remove_markers(flight: Any) -> None:
    markers, ours = flight.id_data.timeline_markers, dict(flight.get("markers", {}))
    for marker in list(markers):
        if ours.get(str(marker.frame)) == marker.name:
            del ours[str(marker.frame)]
            markers.remove(marker)
