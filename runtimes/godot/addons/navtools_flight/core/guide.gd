extends RefCounted
## The route as one line with corners, before it is smoothed.

const Curves := preload("curves.gd")
const Route := preload("route.gd")
const Shape := preload("shape.gd")
const Spline := preload("spline.gd")
const Stretch := preload("network.gd").Stretch

var spline: Spline
var length: float
var stints: Array[Route.Stint]
var bounds: Array[float]  ## the distances at which the stints begin and end
var corners: Array  ## distances


## Legs under `shortest` metres are dropped.
func _init(start: Vector3, route: Route, goal: Vector3, shortest: float) -> void:
	stints.assign(route.stints.filter(func(stint: Route.Stint) -> bool: return stint.end - stint.start > shortest))
	var way_in: Array[Vector3] = [start]
	var way_out: Array[Vector3] = [goal]
	if route.entry:
		way_in.append(route.entry.point)
		way_out.push_front(route.exit.point)
	var parts := [_polyline(way_in if stints else way_in + way_out, shortest)]
	var knots := [parts[0].segments]
	for stint in stints:
		parts.append(stint.lane.spline.piece(stint.start, stint.end))
		knots.append(knots[-1] + parts[-1].segments)
	spline = Spline.join(parts + [_polyline(way_out, shortest) if stints else null])
	if not spline.segments:
		spline = Spline.polyline([start, goal])
	length = spline.length
	bounds.assign(knots.map(spline.knot_distance))
	corners = Shape.corners(spline)


func gate(distance: float) -> Curves.Gate:
	return Curves.gate_at(spline, spline.parameter_at(distance))


## The safety radius; 0 off the roads.
func radius(distance: float) -> float:
	for i in range(stints.size() - 1, -1, -1):
		if distance >= bounds[i] and distance <= bounds[i + 1]:
			var lane := stints[i].lane
			var along := distance - bounds[i] + stints[i].start
			return lane.road.radius_at(along if lane.forward else lane.spline.length - along)
	return 0.0


## The designer's directions, in metres along the guide.
func stretches() -> Array[Stretch]:
	var found: Array[Stretch] = []
	for i in stints.size():
		var lane := stints[i].lane
		for stretch in lane.road.stretches:
			var ends: Array[float] = []
			for share: float in [stretch.start, stretch.end] if lane.forward else [1 - stretch.end, 1 - stretch.start]:
				ends.append(clampf(share * lane.spline.length - stints[i].start + bounds[i], bounds[i], bounds[i + 1]))
			if ends[1] > ends[0]:
				found.append(stretch.moved(ends[0], ends[1]))
	return found


## What to do without if the guide cannot be flown here: "entry", "exit", a lane, or a pair of lanes.
func culprit(distance: float) -> Variant:
	if not stints or distance <= bounds[0]:
		return "entry"
	if distance >= bounds[-1]:
		return "exit"
	var i := bounds.bsearch(distance, false) - 1
	if distance == bounds[i]:
		return [stints[i - 1].lane, stints[i].lane]
	return stints[i].lane


static func _polyline(points: Array[Vector3], shortest: float) -> Spline:
	var kept := PackedVector3Array([points[0]])
	for i in range(1, points.size()):
		if points[i].distance_to(points[i - 1]) > shortest:
			kept.append(points[i])
	kept[-1] = points[-1]
	return Spline.polyline(kept)
