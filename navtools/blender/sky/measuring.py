"""Safety radii that measure themselves again when a road, or the level near it, changes."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.derived import Ledger, Ticket, content_hash
from ...core.errors import NavError
from ...core.jobs import Job, Progress, drain
from ...sky.airspace import Airspace
from ...sky.flyer import Flyer
from ...sky.network import MAX_RADIUS, Limits, Network, Road, Waypoint
from ...sky.problems import Problem, find_problems
from ...sky.radii import Survey, measure_waypoint, survey_road
from .. import events, jobs
from ..properties import check_version
from ..signals import Signal
from .level import EVERYWHERE, Area, Level, read_level
from .mending import follow_waypoints, remove_loose_roads
from .objects import (
    NO_FLY,
    ROAD,
    WAYPOINT,
    SkyObjects,
    ends_of,
    read_limits,
    read_network,
    record_of,
    show_radius,
    sky_objects,
)
from .settings import active_flyer, on_edited, read_flyer

JOB = "sky radii"
_LEVEL_DELAY = 0.3  # seconds of quiet before the level is read again

on_measured = Signal()  # (scene)


class Subject(NamedTuple):
    """A road or a waypoint by its shape, so that a new name or a copy needs no new measuring."""

    shape: str
    area: Area  # what measuring it reads

    @classmethod
    def of(cls, item: Road | Waypoint) -> "Subject":
        points = item.spline.controls.reshape(-1, 3) if isinstance(item, Road) else item.position[None]
        low, high = points.min(axis=0) - MAX_RADIUS - 1, points.max(axis=0) + MAX_RADIUS + 1
        return cls(
            content_hash(points.round(5) + 0.0, item.radius_cap), (*low[:2].tolist(), *high[:2].tolist())
        )


@dataclass(frozen=True, eq=False)
class Measured:
    """The scene's sky at one moment, with every radius true to the level."""

    network: Network
    airspace: Airspace
    flyer: Flyer  # the chosen one, whose problems these are
    problems: list[Problem]
    version: str  # of all that a flight depends on
    renewed: list[str]  # the roads and waypoints whose stored radii were out of date


@dataclass(eq=False)
class _State:
    level: Level | None = None
    level_edits: int = 0
    level_read_at: int = -1
    limits: Limits = field(default_factory=Limits)
    measured: Measured | None = None
    is_current: bool = False
    ledger: Ledger[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        self.ledger = Ledger("safety radius", self.version)

    @property
    def level_is_current(self) -> bool:
        return self.level_read_at == self.level_edits

    def version(self, area: Area) -> str:
        return self.level.version(area, self.limits) if self.level else ""


_states: dict[int, _State] = {}
_spare_level: Level | None = None  # outlives an undo, after which the level is mostly as it was


def last_measured(scene: bpy.types.Scene) -> Measured | None:
    """For drawing: it may be out of date. Asking has it brought up to date."""
    if not has_sky(scene):
        return None
    state = _state(scene)
    if not state.is_current and not jobs.running(JOB) and not jobs.error(JOB):
        refresh(scene)
    return state.measured


def is_current(scene: bpy.types.Scene) -> bool:
    return _state(scene).is_current


def measure_now(context: bpy.types.Context) -> Measured:
    context.view_layer.update()
    return drain(measure(context))


def has_sky(scene: bpy.types.Scene) -> bool:
    """Adding a waypoint or a flight adds a flyer, so scenes without one cost nothing."""
    return bool(scene.navtools_sky.flyers)


@on_edited
@events.on_resume
def refresh(scene: bpy.types.Scene, delay: float = 0.0) -> None:
    if not has_sky(scene):
        return
    state = _state(scene)
    state.is_current = False
    if scene == bpy.context.scene:
        title = "" if state.measured and state.level_is_current else "Measuring sky-roads"
        jobs.start(JOB, _measure_if_shown(scene.session_uid), title=title, delay=delay)


def measure(context: bpy.types.Context) -> Job[Measured]:
    """Measure what is out of date and store it on the objects. A job that is cut short loses nothing."""
    scene_id, state = context.scene.session_uid, _state(context.scene)
    if state.is_current and state.measured:
        return state.measured
    check_version(context.scene)
    found = sky_objects(context.scene)
    follow_waypoints(context.scene, found.roads)
    remove_loose_roads(context.scene, found)
    del found
    level = yield from _current_level(context, state)

    context = context_of(scene_id)
    found = sky_objects(context.scene)
    state.limits, network = read_limits(context, found), read_network(context.scene, found)
    flyer = read_flyer(active_flyer(context.scene))
    items: list[Road | Waypoint] = [*network.waypoints, *network.roads]
    subjects = [Subject.of(item) for item in items]
    renewed = _restore(state, found, subjects)
    del found

    airspace = Airspace(level.index, state.limits)
    for done, (item, subject) in enumerate(zip(items, subjects, strict=True)):
        if not state.ledger.is_fresh(subject.shape):
            ticket = state.ledger.begin(subject.shape, [subject.area])
            yield from airspace.index.build()
            yield Progress(done / len(items), "Measuring sky-roads")
            state.ledger.publish(ticket, _measure_item(airspace, item))
    results: list[Any] = [state.ledger.get(subject.shape) for subject in subjects]
    radii, surveys = results[: len(network.waypoints)], results[len(network.waypoints) :]
    network = replace(
        network,
        waypoints=tuple(replace(w, radius=r) for w, r in zip(network.waypoints, radii, strict=True)),
        roads=tuple(replace(r, radii=s.radii) for r, s in zip(network.roads, surveys, strict=True)),
    )
    version = content_hash(
        state.version(EVERYWHERE),
        [subject.shape for subject in subjects],
        [(r.start, r.end, r.weight, r.one_way, r.enabled, r.stretches) for r in network.roads],
        network.off_road_weight,
    )
    measured = Measured(network, airspace, flyer, find_problems(network, surveys, flyer), version, renewed)

    scene = context_of(scene_id).scene
    _store(scene, state, dict(zip((item.name for item in items), subjects, strict=True)))
    state.measured, state.is_current = measured, True
    on_measured.send(scene)
    return measured


def level_is_empty(context: bpy.types.Context) -> bool:
    return not len(drain(_current_level(context, _state(context.scene))).hashes)


def adopt(context: bpy.types.Context, radii: dict[bpy.types.Object, Survey | float]) -> None:
    """Take surveys and waypoint radii that were measured elsewhere as true to the level as it is."""
    scene, state = context.scene, _state(context.scene)
    drain(_current_level(context, state))
    found = sky_objects(scene)
    state.limits, network = read_limits(context, found), read_network(scene, found)
    items: list[Road | Waypoint] = [*network.waypoints, *network.roads]
    for obj, item in zip([*found.waypoints, *found.roads], items, strict=True):
        if obj in radii:
            _write(obj, Subject.of(item), state, radii[obj])


def _state(scene: bpy.types.Scene) -> _State:
    return _states.get(scene.session_uid) or _states.setdefault(scene.session_uid, _State())


def _current_level(context: bpy.types.Context, state: _State) -> Job[Level]:
    global _spare_level
    if state.level is None or not state.level_is_current:
        edits = state.level_edits
        state.level = _spare_level = yield from read_level(context, _spare_level)
        state.level_read_at = edits
    return state.level


def context_of(scene_id: int) -> bpy.types.Context:
    """For a job that goes back to the scene after a yield."""
    if bpy.context.scene.session_uid != scene_id:
        raise SceneLeft(
            "The scene was switched while its sky-roads were measured. Switch back and try again."
        )
    return bpy.context


class SceneLeft(NavError):
    pass


def _measure_if_shown(scene_id: int) -> Job[None]:
    try:
        yield from measure(context_of(scene_id))
    except SceneLeft:
        return  # drawing it asks again


def _measure_item(airspace: Airspace, item: Road | Waypoint) -> Survey | float:
    if isinstance(item, Road):
        return survey_road(airspace, item.spline, item.radius_cap)
    return measure_waypoint(airspace, item)


def _restore(state: _State, found: SkyObjects, subjects: list[Subject]) -> list[str]:
    """Give the ledger what the objects store. Returns the names of those for which that is out of date."""
    stale = []
    for obj, subject in zip([*found.waypoints, *found.roads], subjects, strict=True):
        stored = record_of(obj).get("measured", {})
        if (stored.get("shape"), stored.get("level")) != (subject.shape, state.version(subject.area)):
            stale += [obj.name_full] if stored else []
        elif not state.ledger.is_fresh(subject.shape):
            state.ledger.restore(Ticket(subject.shape, {subject.area: stored["level"]}), _unpacked(stored))
    return stale


def _store(scene: bpy.types.Scene, state: _State, subjects: dict[str, Subject]) -> None:
    found = sky_objects(scene)
    for obj in (*found.waypoints, *found.roads):
        if obj.is_editable and (subject := subjects.get(obj.name_full)):
            result = state.ledger.get(subject.shape)
            _write(obj, subject, state, result)
            if isinstance(result, float):
                show_radius(scene, obj, result)
    for shape in {shape for shape, _ in state.ledger.items()} - {each.shape for each in subjects.values()}:
        state.ledger.discard(shape)


def _write(obj: bpy.types.Object, subject: Subject, state: _State, result: Any) -> None:
    record, made_from = record_of(obj), {"shape": subject.shape, "level": state.version(subject.area)}
    if any(record.get("measured", {}).get(name) != value for name, value in made_from.items()):
        values = asdict(result) if isinstance(result, Survey) else {"radius": result}
        record["measured"] = made_from | {name: np.asarray(v).tolist() for name, v in values.items()}


def _unpacked(stored: Any) -> Survey | float:
    if "radius" in stored:
        return float(stored["radius"])
    array = partial(np.array, dtype=float)
    return Survey(
        array(stored["radii"]),
        stored["least"],
        array(stored["position"]),
        stored["obstacle"],
        bool(stored["blocked"]),
    )


@events.on_change
def _changed(scene: bpy.types.Scene, changes: events.Changes) -> None:
    if not has_sky(scene):
        _states.pop(scene.session_uid, None)
        return
    state = _state(scene)
    if changes.level or changes.everything:
        state.level_edits += 1
    elif not changes.kinds & {WAYPOINT, ROAD, NO_FLY}:
        return
    if changes.kinds & {WAYPOINT, ROAD}:
        roads = sky_objects(scene).roads
        moved = [
            road for road in roads if any(obj.name_full in changes.nav for obj in (road, *ends_of(road)))
        ]
        follow_waypoints(scene, moved)
    refresh(scene, 0.0 if state.level_is_current else _LEVEL_DELAY)


@events.on_reset
def _forget() -> None:
    _states.clear()


def register() -> None:
    pass


def unregister() -> None:
    global _spare_level
    _spare_level = None
