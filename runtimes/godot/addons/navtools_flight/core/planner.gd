extends RefCounted
## Plans one flight: links, a route over the roads, curves for its corners, and a last check of it all.

const Airspace := preload("airspace.gd")
const Budget := preload("budget.gd")
const FlightPath := preload("flight_path.gd")
const Arrival := FlightPath.Arrival
const Gate := preload("curves.gd").Gate
const Guide := preload("guide.gd")
const Joiner := preload("joiner.gd")
const Maths := preload("maths.gd")
const Network := preload("network.gd")
const Profile := preload("profile.gd")
const RoadMap := preload("road_map.gd")
const Route := preload("route.gd")
const Shape := preload("shape.gd")
const Smoother := preload("smoother.gd")
const Spline := preload("spline.gd")

const LEAST_MARGIN := 0.02  ## body radii to spare, wherever the start and the goal have that much
const _MOST_ROUTES := 8  # for one set of links


## What one flyer knows of the sky, and keeps from plan to plan.
class Chart:
	var network: Network
	var profile: Profile
	var airspace: Airspace
	var map: RoadMap  ## null until the first plan, and after a road is switched


var path: FlightPath  ## the result, always verified; null if there is none
var complete := false  ## if not, `path` ends as near to the goal as the roads lead
var reason := ""  ## why it is not complete
var done := false
var budget := Budget.new()

var _chart: Chart
var _map: RoadMap
var _start: Gate
var _speed: float
var _goal: Gate
var _arrival: Arrival
var _margin: float
var _banned := {}
var _clear_roads := {}
var _miss := Vector3.INF
var _culprit: Variant


## Nothing happens until `budget.resume` is called.
func _init(chart: Chart, start: Gate, speed: float, goal: Gate, arrival: Arrival) -> void:
	_chart = chart
	_start = start
	_speed = speed
	_goal = goal
	_arrival = arrival


func run() -> void:
	await budget.breathe()
	_map = _chart.map
	if not _map:
		_map = RoadMap.new(_chart.network, _chart.profile)
		_chart.map = _map
		await _map.build(budget)
	for end: Array in [["start", _start], ["goal", _goal]]:
		if not reason and not budget.cancelled and not _has_room(end[1].position):
			reason = "The body has no room at the %s. Move it into open air." % end[0]
	if not reason and not budget.cancelled:
		path = await _search()
		complete = path != null
	if not reason and not complete:
		reason = _why_not()
		var nearer := _miss.distance_to(_goal.position) < _start.position.distance_to(_goal.position)
		if nearer and not budget.cancelled and _has_room(_miss):
			_goal = Gate.new(_miss, Maths.ANY)
			_arrival = Arrival.STOP
			_banned.clear()
			path = await _search()
	done = true


func _has_room(point: Vector3) -> bool:
	return _chart.airspace.room(point, _chart.profile.radius) > 0.001 * _chart.profile.radius


func _search() -> FlightPath:
	var radius := _chart.profile.radius
	var room := minf(_chart.airspace.room(_start.position, radius), _chart.airspace.room(_goal.position, radius))
	_margin = minf(LEAST_MARGIN * radius, room / 2)
	var aligned := not _start.direction or not _goal.direction or _start.direction.is_equal_approx(_goal.direction)
	if _start.position.distance_to(_goal.position) < 1e-3 and _speed == 0 and aligned:
		var here := Spline.polyline([_start.position, _start.position])
		return FlightPath.new(here, _chart.airspace.trace(here, 0), _chart.profile, 0, _arrival, [])
	var found := await _over_roads(room / 2, false)
	return found if found else await _over_roads(_margin, true)


func _over_roads(margin: float, thorough: bool) -> FlightPath:
	var entries := await _map.links(_chart.airspace, _start, true, margin, thorough, _banned, budget)
	var exits := await _map.links(_chart.airspace, _goal, false, margin, thorough, _banned, budget)
	var in_view := not budget.cancelled and _chart.airspace.line_is_clear(_start.position, _goal.position, _margin)
	var straight := _map.off_road_cost(_goal.position - _start.position) if in_view else INF
	var tries := 0
	while tries < _MOST_ROUTES and not budget.cancelled:
		var route := Route.new(_map, _goal.position)
		if not route.search(entries, exits, INF if "straight" in _banned else straight, _banned):
			if route.nearest.distance_to(_goal.position) < _miss.distance_to(_goal.position):
				_miss = route.nearest
			break
		if not await _roads_are_clear(route):
			continue
		var found := await _fly(Guide.new(_start.position, route, _goal.position, _margin / 8))
		if found:
			return found
		if not route.entry:
			_banned["straight"] = true
		elif _culprit is String:
			var link := route.entry if _culprit == "entry" else route.exit
			(entries if link.leaving else exits).erase(link)
			_banned[link.key()] = true
		else:
			_banned[_culprit] = true
		tries += 1
	return null


## The game may have put something on a road since its radii were measured. Such lanes are banned.
func _roads_are_clear(route: Route) -> bool:
	var clear := true
	for stint in route.stints:
		await budget.breathe()
		var road := stint.lane.road
		if road not in _clear_roads:
			var margin := LEAST_MARGIN * _chart.profile.radius / 4
			_clear_roads[road] = not budget.cancelled and _chart.airspace.curve_is_clear(stint.lane.spline, margin)
		if not _clear_roads[road]:
			_banned[stint.lane] = true
			clear = false
	return clear


## Smooths a guide, and traces the result against the level once more, whole.
func _fly(guide: Guide) -> FlightPath:
	var profile := _chart.profile
	var stops := _arrival == Arrival.LAND or (_arrival == Arrival.STOP and profile.can_hover)
	for tight: bool in [false, true]:
		var smoother := Smoother.new(guide, Joiner.new(_chart.airspace, profile, _margin, guide.length, budget))
		await smoother.smooth(_start, _speed, _goal, stops, tight)
		await budget.breathe()
		if not smoother.spline or budget.cancelled:
			_culprit = smoother.culprit
			return null
		var trace := _chart.airspace.trace(smoother.spline, _margin / 10)
		if trace.rooms[-1] < _margin / 10 or not (profile.can_hover or _slopes_allowed(smoother.spline)):
			break
		await budget.breathe()
		var found := FlightPath.new(smoother.spline, trace, profile, _speed, _arrival, smoother.stretches)
		if found.can_brake_in_time():
			return found
	_culprit = "entry"
	return null


## As steep as the flyer can, or as the start and the goal ask.
func _slopes_allowed(spline: Spline) -> bool:
	var pitches := [Maths.pitch(_start.direction), Maths.pitch(_goal.direction)]
	var climb := maxf(_chart.profile.max_climb + 1, pitches.max())
	return Shape.demands(spline).within_slopes(climb, maxf(_chart.profile.max_dive + 1, -pitches.min()))


func _why_not() -> String:
	if _culprit == null:
		return "No open road or straight line leads from the start to the goal. Add a road."
	if str(_culprit) == "entry" and _speed > 0:
		return "There is no room to turn or stop after the start."
	if str(_culprit) == "exit" and _goal.direction:
		return "There is no room to line up with the goal's heading."
	return "Every way is too tight or too steep for this flyer."
