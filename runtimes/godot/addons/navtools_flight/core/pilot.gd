extends RefCounted
## A follower that can change its plan: it prunes and grafts for a new goal, and recovers from knocks.

signal failed(reason: String)

const FlightPath := preload("flight_path.gd")
const Arrival := FlightPath.Arrival
const Follower := preload("follower.gd")
const Gate := preload("curves.gd").Gate
const Maths := preload("maths.gd")
const Planner := preload("planner.gd")
const Profile := preload("profile.gd")
const Spline := preload("spline.gd")
const Stretch := preload("network.gd").Stretch

const CHASE_TICKS := 15  ## between looks at a goal that moves
const CHASE_TOLERANCE := 0.05  ## the share of the way left by which a goal may move before the plan changes
const _PLANNING_TIME := 0.3  # seconds of flight between the probe and a graft
const _HURRY := 1.0  # seconds before a graft from which planning takes more than its budget

var follower: Follower  ## null until the first plan is ready
var goal: Gate
var arrival: Arrival
var reaches_goal := false  ## whether the path that is being flown does

var _chart: Planner.Chart
var _planner: Planner
var _graft_at := 0.0
var _ticks_to_next_rescue := 0


func _init(chart: Planner.Chart) -> void:
	_chart = chart


func is_planning() -> bool:
	return _planner != null


## Begins to plan a new flight, and forgets the one so far.
func launch(start: Gate, speed: float, new_goal: Gate, new_arrival: Arrival) -> void:
	follower = null
	_plan(start, speed, new_goal, new_arrival)


## Begins to plan from a point ahead of the probe. Until that is done, the old path is flown.
func redirect(new_goal: Gate, new_arrival: Arrival) -> void:
	var path := follower.path
	var ahead := 2 * (follower.probe_along - follower.along) + _PLANNING_TIME * follower.speed
	_graft_at = minf(follower.probe_along + ahead, path.length)
	var speed := follower.speed if follower.arrived else path.read(path.speeds, _graft_at)
	_plan(follower.on_path(_graft_at), speed, new_goal, new_arrival)


func cancel() -> void:
	if _planner:
		_planner.budget.cancel()
	_planner = null


## Plans for about so many milliseconds, or for more if the graft is near.
func think(milliseconds: float) -> void:
	if not _planner:
		return
	var left := _seconds_to_graft()
	_planner.budget.resume(milliseconds * maxf(_HURRY / left, 1) if left > 2 * Profile.TICK else INF)
	if not _planner.done:
		return
	var plan := _planner
	_planner = null
	if plan.path and not follower:
		follower = Follower.new(plan.path)
	elif plan.path and not _graft(plan.path):
		redirect(goal, arrival)  # something has moved into the way meanwhile
		return
	reaches_goal = plan.complete
	if not plan.complete:
		failed.emit(plan.reason)


func tick() -> void:
	var before := follower.position
	follower.tick()
	if follower.shove or follower.is_astray():
		_slide(before)
		_rescue()
	if _planner and _graft_at < follower.probe_along:
		redirect(goal, arrival)  # a knock has carried it past the graft


## The plan must be ready by then, so that a slow machine flies the same path as a fast one.
func _seconds_to_graft() -> float:
	if not follower or (_graft_at >= follower.path.length and follower.path.arrival != Arrival.PASS):
		return INF  # it can wait at the end of its path
	if _graft_at >= follower.path.length:
		return (_graft_at - follower.along) / maxf(follower.speed, 1e-6)
	return (_graft_at - follower.probe_along) / maxf(follower.speed, 1e-6)


func _plan(start: Gate, speed: float, new_goal: Gate, new_arrival: Arrival) -> void:
	cancel()
	goal = new_goal
	arrival = new_arrival
	reaches_goal = false
	_planner = Planner.new(_chart, start, speed, goal, arrival)
	_planner.run()


## False if the joined path is not clear.
func _graft(branch: FlightPath) -> bool:
	if branch.length < 1e-9:
		return true
	if follower.arrived or _graft_at < 1e-3:
		follower.set_path(branch)
		return true
	# Some of the flown part stays, so that the lead and the motion carry on as they were.
	var old := follower.path
	var first := maxf(follower.along - 2 * _chart.profile.turn_radius, 0)
	var stem := old.spline.between(old.read(old.parameters, first), old.read(old.parameters, _graft_at))
	var stretches: Array[Stretch] = []
	for stretch in old.stretches:
		if stretch.end > first and stretch.start < _graft_at:
			stretches.append(stretch.moved(maxf(stretch.start - first, 0), minf(stretch.end - first, stem.length)))
	for stretch in branch.stretches:
		stretches.append(stretch.moved(stretch.start + stem.length, stretch.end + stem.length))
	var spline := Spline.join([stem, branch.spline])
	var margin := Planner.LEAST_MARGIN * _chart.profile.radius / 1000
	var trace := _chart.airspace.trace(spline, margin)
	if trace.rooms[-1] < margin:
		return false
	var probe := follower.probe_along - first
	var joined := FlightPath.new(spline, trace, _chart.profile, old.read(old.speeds, first), branch.arrival, stretches)
	follower.set_path(joined, follower.along - first)
	follower.probe_along = probe
	return true


## Off the path nothing is vouched for, so it slides along whatever it hits.
func _slide(before: Vector3) -> void:
	var radius := _chart.profile.radius
	var spare := 4 * Planner.LEAST_MARGIN * radius
	var move := follower.position - before
	var count := int(move.length() / (radius / 2)) + 1
	follower.position = before
	for _step in count:
		var trial := follower.position + move / count
		var out := _chart.airspace.way_out(trial, radius + spare)
		follower.shove -= out.normalized() * minf(follower.shove.dot(out.normalized()), 0)
		if _chart.airspace.room(trial + out, spare) > 0:
			follower.position = trial + out


## Plans anew, at once, if the probe is hidden or the goal was missed.
func _rescue() -> void:
	_ticks_to_next_rescue -= 1
	if _ticks_to_next_rescue > 0 or not follower.is_astray():
		return
	var missed := follower.probe_along >= follower.path.length - 1e-6 and not follower.shove
	var margin := Planner.LEAST_MARGIN * _chart.profile.radius
	if not missed and _chart.airspace.line_is_clear(follower.position, follower.probe, margin):
		return
	cancel()
	_ticks_to_next_rescue = CHASE_TICKS
	for speed: float in [follower.speed, 0.0]:  # thrown against rock, it is brought to a stop
		var start := Gate.new(follower.position, follower.direction if speed else Maths.ANY)
		var plan := Planner.new(_chart, start, speed, goal, arrival)
		plan.budget.resume(INF)
		plan.run()
		if plan.path:
			follower.set_path(plan.path)
			follower.speed = speed
			follower.direction = follower.on_path(0).direction
			follower.off_path = 0
			reaches_goal = plan.complete
			return
