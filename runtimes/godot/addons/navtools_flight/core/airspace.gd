extends RefCounted
## How much room there is: Godot's physics, the ceiling and the no-fly volumes as one obstacle.
## A port to another engine replaces the three functions at the end of this file.

const Maths := preload("maths.gd")
const Network := preload("network.gd")
const Spline := preload("spline.gd")

const MAX_RADIUS := 200.0  ## metres: no room is measured further
const _PRECISION := 0.002  # the share of the room round the body that may go unnoticed
const _FINEST = 5e-4  # body radii


## The parameters that a sphere visited along a curve, and the room that it had at each.
class Trace:
	var parameters := PackedFloat64Array()
	var rooms := PackedFloat64Array()


var radius: float  ## of the body

var _network: Network
var _world: World3D
var _sphere := SphereShape3D.new()
var _overlap := PhysicsShapeQueryParameters3D.new()
var _ray := PhysicsRayQueryParameters3D.new()


func _init(world: World3D, mask: int, ignored: Array[RID], network: Network, body_radius: float) -> void:
	_world = world
	_network = network
	radius = body_radius
	_overlap.shape = _sphere
	for query: RefCounted in [_overlap, _ray]:
		query.collision_mask = mask
		query.exclude = ignored


## Metres from the body's surface to the nearest obstacle, never too many, and at most `limit`.
func room(point: Vector3, limit := MAX_RADIUS) -> float:
	var high := minf(limit, _network.ceiling - point.z - radius)
	for volume in _network.no_fly:
		high = minf(high, point.distance_to(volume.nearest(point)) - radius)
	if high <= 0:
		return high
	# Physics engines say only whether a sphere touches. Small ones are cheap, so grow it, and then bisect.
	var low := 0.0
	var trial := minf(radius, high)
	while not _touches(point, radius + trial):
		if trial == high:
			return high
		low = trial
		trial = minf(3 * trial, high)
	high = trial
	while high - low > maxf(_PRECISION * low, _FINEST * radius):
		trial = (low + high) / 2
		if _touches(point, radius + trial):
			high = trial
		else:
			low = trial
	return low


## Whether the body can move along a line. Only with less than `margin` to spare may it err, to no.
func line_is_clear(start: Vector3, end: Vector3, margin: float) -> bool:
	if _ray_hits(start, end):
		return false
	var length := start.distance_to(end)
	var done := 0.0
	while true:
		var spare := room(start.move_toward(end, done), minf(margin + length - done, MAX_RADIUS))
		if spare < margin * 0.999:
			return false
		done += spare - margin / 2
		if done >= length:
			break
	return true


## Moves the body along a curve, each step as long as the room that it has. The curve is clear if the last
## room is at least `margin`; otherwise the trace stops where it is blocked.
func trace(spline: Spline, margin: float) -> Trace:
	var found := Trace.new()
	var ahead := 0.0
	for segment in spline.segments:
		var speed := spline.fastest_in(segment)
		while ahead < speed or segment == spline.segments - 1:
			var t := minf(ahead / speed, 1) if speed else 1.0
			var spare := room(spline.at(segment + t))
			found.parameters.append(segment + t)
			found.rooms.append(spare)
			if spare < margin or t == 1:
				return found
			ahead += spare - margin / 2
		ahead -= speed
	return found


func curve_is_clear(spline: Spline, margin: float) -> bool:
	return trace(spline, margin).rooms[-1] >= margin


## The shortest move that takes a point `reach` metres from the nearest obstacle; zero if it is that far.
func way_out(point: Vector3, reach: float) -> Vector3:
	var obstacles: Array[Vector3] = [Vector3(point.x, point.y, _network.ceiling), _contact(point, reach)]
	for volume in _network.no_fly:
		obstacles.append(volume.nearest(point))
	var move := Vector3.ZERO
	for obstacle in obstacles:
		if obstacle.is_finite() and reach - point.distance_to(obstacle) > move.length():
			move = obstacle.direction_to(point) * (reach - point.distance_to(obstacle))
	return move


func _touches(point: Vector3, reach: float) -> bool:
	_sphere.radius = reach
	_overlap.transform = Transform3D(Basis.IDENTITY, Maths.to_godot(point))
	return not _world.direct_space_state.intersect_shape(_overlap, 1).is_empty()


## The point of the level that a sphere is deepest in, or INF.
func _contact(point: Vector3, reach: float) -> Vector3:
	var rest := _world.direct_space_state.get_rest_info(_overlap) if _touches(point, reach) else {}
	return Maths.from_godot(rest.point) if rest else Vector3.INF


func _ray_hits(start: Vector3, end: Vector3) -> bool:
	_ray.from = Maths.to_godot(start)
	_ray.to = Maths.to_godot(end)
	return start != end and not _world.direct_space_state.intersect_ray(_ray).is_empty()
