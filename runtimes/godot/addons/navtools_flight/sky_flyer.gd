class_name SkyFlyer
extends Node3D
## Flies over the sky-roads of a navtools asset, as the preview in Blender does.
##
## Make the creature's model a child of this node, facing -Z, with the centre of its body at the origin.
## Positions and directions are global, and the level must lie where it did in Blender.

## The animation to play: take_off, climb, glide, dive, bank_turn, spiral, hover, stop or land.
signal motion_changed(motion: StringName)
## It has reached its goal.
signal arrived
## The goal cannot be reached. The flyer goes as near as the roads lead, or else keeps to its old path.
signal failed(reason: String)

const Airspace := preload("core/airspace.gd")
const Arrival := preload("core/flight_path.gd").Arrival
const Gate := preload("core/curves.gd").Gate
const Maths := preload("core/maths.gd")
const Network := preload("core/network.gd")
const Pilot := preload("core/pilot.gd")
const Planner := preload("core/planner.gd")
const Profile := preload("core/profile.gd")

const _STANDING_HEIGHT := 1.5  # body radii from the ground to the centre
const _GROUND_PITCH := 12.0  # degrees at which a flyer leaves and meets the ground

## The JSON that navtools exported, in any axes.
@export_file("*.json") var asset := ""
## The name of a flyer profile in the asset. Empty takes the first.
@export var profile_name := ""
## The physics layers that are solid to this flyer. Its own bodies never count.
@export_flags_3d_physics var collision_mask := 1
## Milliseconds of planning in each physics frame. It takes more when a change of course cannot wait.
@export_range(0.5, 50, 0.5, "or_greater") var planning_budget := 4.0
## If set, the flyer follows this node, and changes course as it moves.
@export var target: Node3D

## The current one of the motions that `motion_changed` lists; empty before the first flight.
var motion := &""
var velocity := Vector3.ZERO
## The point on the path that the flyer is chasing.
var probe := Vector3.ZERO
## Beats so far. The wings are level, and going down, at each whole number.
var wingbeat := 0.0
## How hard it flaps, from 0 in a glide to 1.
var effort := 0.0

var _chart := Planner.Chart.new()
var _pilot: Pilot
var _start: Gate  # set by a call to place, and used up by the next flight
var _unflown := 0.0  # seconds
var _ticks := 0
var _poses: Array[Transform3D] = []  # after the last two ticks
var _announced := false
var _first_frame := 0  # before it, the level that was loaded with the flyer is not yet solid


func _ready() -> void:
	_chart.network = Network.new()
	var problem := _chart.network.read(asset)
	_chart.profile = _named(_chart.network.profiles, profile_name, true) if _chart.network.profiles else Profile.new()
	if problem or not _chart.profile:
		push_error(problem if problem else "\"%s\" has no flyer profile named \"%s\"." % [asset, profile_name])
		_chart.profile = Profile.new()
	var own: Array[RID] = []
	for body: CollisionObject3D in find_children("*", "CollisionObject3D", true, false):
		own.append(body.get_rid())
	_chart.airspace = Airspace.new(get_world_3d(), collision_mask, own, _chart.network, _chart.profile.radius)
	_first_frame = Engine.get_physics_frames() + 2
	_pilot = Pilot.new(_chart)
	_pilot.failed.connect(failed.emit)


func _exit_tree() -> void:
	if _pilot:
		_pilot.cancel()


## Puts the body's centre somewhere, and ends any flight. At rest, `facing` is the way to set off; zero is any.
func place(centre: Vector3, start_velocity := Vector3.ZERO, facing := Vector3.ZERO) -> void:
	_pilot.cancel()
	_pilot.follower = null
	_pilot.goal = null
	velocity = start_velocity
	var direction := (velocity if velocity else facing).normalized()
	_start = Gate.new(Maths.from_godot(centre), Maths.from_godot(direction))
	global_position = centre
	if direction.x or direction.z:
		global_rotation = Vector3(0, atan2(-direction.x, -direction.z), 0)


## Stands the flyer on a point of the ground.
func place_on_ground(point: Vector3, facing := Vector3.ZERO) -> void:
	place(_lifted(point), Vector3.ZERO, _pitched(facing, minf(_GROUND_PITCH, _chart.profile.max_climb)))


## Puts it on a perch, or at a waypoint.
func place_at(waypoint_name: String) -> void:
	var waypoint := _waypoint(waypoint_name)
	if waypoint and waypoint.perch:
		place_on_ground(Maths.to_godot(waypoint.position), Maths.to_godot(waypoint.heading))
	elif waypoint:
		place(Maths.to_godot(waypoint.position))


## Flies to a point in the air, and hovers there if it can. A `heading` of zero is any.
## Like the three below, it may be called in flight: the path is then pruned, and the new one grafted on.
func fly_to(centre: Vector3, heading := Vector3.ZERO) -> void:
	_go(centre, heading, Arrival.STOP)


## Flies through a point without slowing down. Give the next goal when it has arrived, or before.
func fly_through(centre: Vector3, heading := Vector3.ZERO) -> void:
	_go(centre, heading, Arrival.PASS)


## Lands on a point of the ground.
func land_on(point: Vector3, heading := Vector3.ZERO) -> void:
	_go(_lifted(point), _pitched(heading, -minf(_GROUND_PITCH, _chart.profile.max_dive)), Arrival.LAND)


## Lands on a perch, or flies to a waypoint.
func go_to(waypoint_name: String) -> void:
	var waypoint := _waypoint(waypoint_name)
	if waypoint and waypoint.perch:
		land_on(Maths.to_godot(waypoint.position), Maths.to_godot(waypoint.heading))
	elif waypoint:
		fly_to(Maths.to_godot(waypoint.position))


## Adds a velocity that dies away. The flyer finds its way back.
func knock(added_velocity: Vector3) -> void:
	if _pilot.follower:
		_pilot.follower.knock(Maths.from_godot(added_velocity))


## Opens or closes a road for this flyer's later plans.
func set_road_enabled(road_name: String, enabled: bool) -> void:
	var road: Network.Road = _named(_chart.network.roads, road_name)
	if not road:
		push_error("\"%s\" has no road named \"%s\"." % [asset, road_name])
		return
	road.enabled = enabled
	_chart.map = null


## The path that is being flown, as points about `spacing` metres apart.
func get_path_points(spacing := 2.0) -> PackedVector3Array:
	var points := PackedVector3Array()
	var count := ceili(_pilot.follower.path.length / spacing) + 1 if _pilot.follower else 0
	for i in count:
		points.append(Maths.to_godot(_pilot.follower.on_path(i * spacing).position))
	return points


## Its sections, each with `start` and `end` in metres, a `motion`, and as Vector2 the least and greatest
## `speed`, `turn_rate` and `roll`.
func get_sections() -> Array:
	return _pilot.follower.sections.duplicate() if _pilot.follower else []


func _physics_process(delta: float) -> void:
	if Engine.get_physics_frames() < _first_frame:
		return
	if is_instance_valid(target) and not _pilot.follower and not _pilot.is_planning():
		_chase()
	_pilot.think(planning_budget)
	if not _pilot.follower:
		return
	if not _poses:
		_poses = [_pose(), _pose()]
		_unflown = 0
		_ticks = 0
		_report()
	# It flies in the preview's fixed steps, whatever the physics rate, and is drawn between the last two.
	_unflown += delta
	while _unflown > 1e-6 and _pilot.follower:
		_unflown -= Profile.TICK
		if is_instance_valid(target) and not _pilot.is_planning() and _ticks % Pilot.CHASE_TICKS == 0:
			_chase()
		_ticks += 1
		_pilot.tick()
		_poses = [_poses[1], _pose()]
		_report()
	if _pilot.follower:
		var pose := _poses[0].interpolate_with(_poses[1], 1 + _unflown / Profile.TICK)
		global_transform = pose.scaled_local(global_basis.get_scale())


func _go(centre: Vector3, heading: Vector3, arrival: Arrival) -> void:
	var goal := Gate.new(Maths.from_godot(centre), Maths.from_godot(heading).normalized())
	_announced = false
	var follower := _pilot.follower
	if follower and follower.arrived and follower.path.arrival == Arrival.LAND:
		place(Maths.to_godot(follower.position), Vector3.ZERO, _pitched(-global_basis.z, _GROUND_PITCH))
	if _pilot.follower:
		_pilot.redirect(goal, arrival)
		return
	if not _start or not Maths.to_godot(_start.position).is_equal_approx(global_position):
		place(global_position, velocity)
	_poses = []
	_pilot.launch(_start, velocity.length(), goal, arrival)


func _chase() -> void:
	var wanted := Maths.from_godot(target.global_position)
	var left := target.global_position.distance_to(global_position)
	var moved := not _pilot.goal or wanted.distance_to(_pilot.goal.position) > maxf(Pilot.CHASE_TOLERANCE * left, 1e-3)
	var circling := _pilot.follower and _pilot.follower.arrived and _pilot.follower.speed > 0
	if moved or circling:
		fly_to(target.global_position)


func _pose() -> Transform3D:
	var follower := _pilot.follower
	var angles := Vector3(follower.pitch, follower.yaw - 90, -follower.roll) * PI / 180
	return Transform3D(Basis.from_euler(angles), Maths.to_godot(follower.position + Maths.UP * follower.bob))


func _report() -> void:
	var follower := _pilot.follower
	velocity = Maths.to_godot(follower.direction * follower.speed + follower.shove)
	probe = Maths.to_godot(follower.probe)
	wingbeat = follower.wingbeat
	effort = follower.effort
	if motion != follower.motion:
		motion = follower.motion
		motion_changed.emit(motion)
	if follower.arrived and _pilot.reaches_goal and not _announced:
		_announced = true
		arrived.emit()


func _lifted(point: Vector3) -> Vector3:
	return point + Vector3.UP * _STANDING_HEIGHT * _chart.profile.radius


func _pitched(direction: Vector3, degrees: float) -> Vector3:
	var level := Vector3(direction.x, 0, direction.z).normalized()
	return level + Vector3.UP * tan(deg_to_rad(degrees)) if level else Vector3.ZERO


func _waypoint(waypoint_name: String) -> Network.Waypoint:
	var waypoint: Network.Waypoint = _named(_chart.network.waypoints, waypoint_name)
	if not waypoint:
		push_error("\"%s\" has no waypoint named \"%s\"." % [asset, waypoint_name])
	return waypoint


func _named(items: Array, wanted: String, empty_is_first := false) -> RefCounted:
	for item: RefCounted in items:
		if item.name == wanted or (empty_is_first and not wanted):
			return item
	return null
