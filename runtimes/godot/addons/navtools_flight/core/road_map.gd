extends RefCounted
## The roads that one flyer can take, and temporary links to them from the ends of a flight.

const Airspace := preload("airspace.gd")
const Budget := preload("budget.gd")
const Curves := preload("curves.gd")
const Gate := Curves.Gate
const Maths := preload("maths.gd")
const Network := preload("network.gd")
const Profile := preload("profile.gd")
const Shape := preload("shape.gd")
const Spline := preload("spline.gd")

const _MOST_STATIONS := 64  # on one road
const _TRIES_PER_LANE := 3  # stations, unless the search is thorough


## A road in one direction.
class Lane:
	var road: Network.Road
	var forward: bool
	var spline: Spline
	var start: int  ## junctions
	var end: int
	var turn_radius: float  ## what a turn onto it is likely to have
	var points: PackedVector3Array  ## of its stations, where links may join it, in the road's own order
	var directions: PackedVector3Array
	var distances: PackedFloat64Array

	func end_point() -> Vector3:
		return points[-1 if forward else 0]


## A straight, clear line between an end of the flight and a station.
class Link:
	var lane: Lane
	var station: int
	var leaving: bool  ## from the start, and not to the goal
	var cost: float
	var point: Vector3:
		get:
			return lane.points[station]
	var distance: float:
		get:
			return lane.distances[station]

	func key() -> Array:
		return [leaving, lane, station]


var lanes_from := {}  ## by junction
var least_weight: float

var _network: Network
var _profile: Profile
var _roads: Array[Array] = []  # the lanes of each


func _init(network: Network, profile: Profile) -> void:
	_network = network
	_profile = profile
	least_weight = network.off_road_weight


func build(budget: Budget) -> void:
	var junctions := range(_network.waypoints.size())
	var splines := {}
	for road in _network.roads:
		if road.enabled and road.radii.min() >= _profile.radius:
			splines[road] = Shape.flyable_form(road.spline)
			if not splines[road]:  # it has no length, so its two ends are one junction
				var merged: Array = [junctions[road.start], junctions[road.end]]
				junctions = junctions.map(func(each: int) -> int: return merged[0] if each in merged else each)
	for road: Network.Road in splines:
		await budget.breathe()
		var lanes := _lanes(road, splines[road]) if splines[road] else []
		for lane: Lane in lanes:
			lane.start = junctions[road.start if lane.forward else road.end]
			lane.end = junctions[road.end if lane.forward else road.start]
			lanes_from[lane.start] = lanes_from.get(lane.start, []) + [lane]
			least_weight = minf(least_weight, road.weight)
		if lanes:
			_roads.append(lanes)


## Of a straight flight. One that is too steep is as long as the spiral that it needs.
func off_road_cost(step: Vector3) -> float:
	var spiral := absf(step.z) / sin(deg_to_rad(_profile.max_climb if step.z > 0 else _profile.max_dive))
	return _network.off_road_weight * maxf(step.length(), spiral)


## The metres that a turn adds to a straight line.
static func turn_cost(cosine: float, radius: float) -> float:
	var angle := acos(clampf(cosine, -1, 1))
	return radius * (angle - sin(angle))


## For each lane nearby, the cheapest link and the shortest that the body fits through.
func links(
	airspace: Airspace, gate: Gate, leaving: bool, margin: float, thorough: bool, banned: Dictionary, budget: Budget
) -> Array[Link]:
	var found: Array[Link] = []
	for lanes: Array in _nearest_roads(gate.position, 200 if thorough else 8):
		var in_view := {}
		for lane: Lane in lanes:
			var options := _options(lane, gate, leaving).filter(func(link: Link) -> bool: return link.key() not in banned)
			var gained := lane.road.weight * (1 if leaving else -1)
			var by_cost := options.map(func(link: Link) -> float: return link.cost - gained * link.distance)
			var by_span := options.map(func(link: Link) -> float: return link.point.distance_to(gate.position))
			var chosen := []
			for ranks: Array in [by_cost, by_span]:
				var order := Maths.ranked(ranks)
				for index: int in order if thorough else order.slice(0, 2 * _TRIES_PER_LANE, 2):
					var link: Link = options[index]
					if link.station not in in_view:
						await budget.breathe()
						if budget.cancelled:
							return found
						in_view[link.station] = airspace.line_is_clear(gate.position, link.point, margin)
					if in_view[link.station]:
						chosen.append(index)
						break
			for index: int in Maths.sorted_set(chosen):
				found.append(options[index])
	return found


func _lanes(road: Network.Road, spline: Spline) -> Array:
	var asked := Shape.demands(spline)
	var lanes := []
	if asked.bend * _profile.least_turn_radius > 1:
		return lanes
	if _profile.can_hover or asked.within_slopes(_profile.max_climb, _profile.max_dive):
		lanes.append(_lane(road, spline, true))
	if not road.one_way and (_profile.can_hover or asked.within_slopes(_profile.max_dive, _profile.max_climb)):
		lanes.append(_lane(road, spline, false))
	return lanes


func _lane(road: Network.Road, spline: Spline, forward: bool) -> Lane:
	var lane := Lane.new()
	lane.road = road
	lane.forward = forward
	lane.spline = spline if forward else spline.reversed()
	var total: float = road.radii.reduce(func(sum: float, radius: float) -> float: return sum + radius)
	lane.turn_radius = minf(_profile.turn_radius, 2 * total / road.radii.size())
	var count := mini(int(2 * spline.length / lane.turn_radius) + 3, _MOST_STATIONS)
	for station in count:
		var share := station / (count - 1.0)
		var parameter := spline.parameter_at(share * spline.length)
		lane.points.append(spline.at(parameter))
		lane.directions.append(spline.direction(parameter) * (1 if forward else -1))
		lane.distances.append((share if forward else 1 - share) * lane.spline.length)
	return lane


func _nearest_roads(point: Vector3, count: int) -> Array:
	var gaps := []
	for lanes in _roads:
		var gap := INF
		for station: Vector3 in lanes[0].points:
			gap = minf(gap, station.distance_to(point))
		gaps.append(gap + Curves.TIE_BREAK * _profile.turn_radius * gaps.size())
	return Maths.ranked(gaps).slice(0, count).map(func(index: int) -> Array: return _roads[index])


## A link to each station, clear or not.
func _options(lane: Lane, gate: Gate, leaving: bool) -> Array:
	var options := []
	var radius := lane.turn_radius
	for station in lane.points.size():
		var step := (lane.points[station] - gate.position) * (1 if leaving else -1)
		var far := minf(step.length() / radius, 1)
		var link := Link.new()
		link.lane = lane
		link.station = station
		link.leaving = leaving
		link.cost = off_road_cost(step) + turn_cost(step.normalized().dot(lane.directions[station]), radius) * far
		if gate.direction:
			link.cost += turn_cost(step.normalized().dot(gate.direction), radius) * far
			link.cost += turn_cost(lane.directions[station].dot(gate.direction), radius) * (1 - far)
		options.append(link)
	return options
