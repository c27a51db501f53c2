extends RefCounted
## Finds a clear curve between two gates: the gentlest kind first, then ever tighter ones.

const Airspace := preload("airspace.gd")
const Budget := preload("budget.gd")
const Curves := preload("curves.gd")
const Gate := Curves.Gate
const LevelTurns := preload("level_turns.gd")
const Maths := preload("maths.gd")
const Profile := preload("profile.gd")
const Shape := preload("shape.gd")
const Spline := preload("spline.gd")

const SWING := 4.2  ## turn radii: to keep its speed a flyer makes a U-turn, but not a whole loop
const RESTING_SWING := 2.0  ## next to a stop it is slow in any case
const _MOST_RING_TRIES := 12
const _MOST_LEVEL_TRIES := 6  # for each pair of gates
const _TILT_ALLOWANCE := 2.5  # a tilted circle swings the compass up to this much faster than it turns


## How far a flyer goes from its easy way of flying.
class Effort:
	var radius: float  ## of the tightest turn
	var margin: float  ## metres to spare round the body
	var steep: bool  ## past the climb and dive limits, which takes hovering
	var swing: float  ## metres that a curve may add to the straight line, before slowing down is better

	func _init(turn_radius: float, spare: float, is_steep: bool, most_added := INF) -> void:
		radius = turn_radius
		margin = spare
		steep = is_steep
		swing = most_added


## Two gates that a curve might join, in place of the guide between two distances.
class Bridge:
	var start: Gate
	var end: Gate
	var from: float
	var to: float
	var extra: float  ## metres that choosing it adds to the rest of the flight
	var curve: Spline  ## null until it is joined, or where the guide is flown as it is

	func _init(first: Gate, last: Gate, low: float, high: float, added := 0.0) -> void:
		start = first
		end = last
		from = low
		to = high
		extra = added

	func with_curve(joined: Spline) -> Bridge:
		var copy := Bridge.new(start, end, from, to, extra)
		copy.curve = joined
		return copy


var profile: Profile
var margin: float
var budget: Budget

var _airspace: Airspace
var _length: float


## For a flight of about `length` metres that keeps at least `least_margin`.
func _init(airspace: Airspace, flyer: Profile, least_margin: float, length: float, time: Budget) -> void:
	_airspace = airspace
	profile = flyer
	margin = least_margin
	_length = length
	budget = time


## Cruising, slowing down, and for one that can, hovering through a turn. `swing` is in turn radii.
func efforts(speed := 0.0, swing := SWING) -> Array[Effort]:
	# A short hop is not worth a full-speed circle.
	var easy := minf(profile.turn_radius, maxf(_length / 3, profile.least_turn_radius))
	easy = maxf(easy, speed / profile.planned_turn_rate)
	var slow := minf(maxf(profile.min_speed / profile.planned_turn_rate, easy / 4), easy)
	var hop := profile.can_hover and speed == 0 and _length < profile.turn_radius
	swing = easy * swing if slow < easy else INF
	var found: Array[Effort] = [
		Effort.new(easy, maxf(profile.radius / 2, margin), hop, swing), Effort.new(easy, margin, hop, swing)
	]
	if slow < easy:
		found.append(Effort.new(sqrt(easy * slow), margin, false, swing))
		found.append(Effort.new(slow, margin, false))
	var radius := easy if profile.can_hover else slow
	while radius > profile.least_turn_radius:
		radius = maxf(radius / 3, profile.least_turn_radius)
		found.append(Effort.new(radius, margin, profile.can_hover))
	return found


## The best of the bridges with its curve, or null. With `speed`, they all share a start that has it.
func join(bridges: Array[Bridge], effort: Effort, speed := 0.0) -> Bridge:
	if budget.cancelled:
		return null
	var run := _braking_run(bridges[0].start, effort, speed)
	if run:
		if not _airspace.curve_is_clear(run, margin):
			return null
		for bridge in bridges:
			bridge.start = Gate.new(run.at(1), bridge.start.direction)
	for kind: Callable in [_through_rings, _turns]:
		for bridge: Bridge in await kind.call(bridges, effort):
			await budget.breathe()
			if not budget.cancelled and is_clear(bridge.curve, effort.margin):
				return bridge.with_curve(Spline.join([run, bridge.curve]))
	return null


## With as much of the wanted margin as its two ends leave.
func is_clear(curve: Spline, wanted: float) -> bool:
	if wanted > margin:
		var spare := minf(_airspace.room(curve.at(0), 2 * wanted), _airspace.room(curve.at(curve.segments), 2 * wanted))
		wanted = maxf(spare / 2, margin)
	return _airspace.curve_is_clear(curve, wanted)


## A curve may be as steep as its ends already are.
func allows(asked: Shape.Demands, effort: Effort, bridge: Bridge) -> bool:
	if effort.steep:
		return asked.bend * effort.radius <= _TILT_ALLOWANCE
	var pitches := [Maths.pitch(bridge.start.direction), Maths.pitch(bridge.end.direction)]
	var climb := maxf(profile.max_climb, pitches.max()) + 0.5
	var dive := maxf(profile.max_dive, -pitches.min()) + 0.5
	var chord := bridge.end.position - bridge.start.position
	var needs_spiral := absf(chord.z) > sin(deg_to_rad(climb if chord.z > 0 else dive)) * chord.length()
	var direct := needs_spiral or asked.length <= chord.length() + effort.swing
	return direct and asked.bend * effort.radius <= 1 and asked.climb <= climb and asked.dive <= dive


func _braking_run(gate: Gate, effort: Effort, speed: float) -> Spline:
	var turning := profile.planned_turn_rate * effort.radius / (_TILT_ALLOWANCE if effort.steep else 1.0)
	if not gate.direction or speed <= turning * 1.001:
		return null
	var run := gate.direction * (speed * speed - turning * turning) / (2 * profile.hard_braking) * 1.01
	return Spline.new().add(gate.position, run, run, run)


## Ranked: short, gently turning, level.
func _through_rings(bridges: Array[Bridge], effort: Effort) -> Array:
	var options := []
	var ranks := []
	var order := 0
	for bridge in bridges:
		await budget.breathe()
		if bridge.start.position.distance_to(bridge.end.position) <= 0.01 * effort.radius:
			continue
		for curve in Curves.through_rings(bridge.start, bridge.end):
			var asked := Shape.demands(curve)
			if allows(asked, effort, bridge):
				var strain := asked.bend * effort.radius + (asked.climb + asked.dive) / 90
				ranks.append(asked.length + bridge.extra + effort.radius * (strain + Curves.TIE_BREAK * order))
				options.append(bridge.with_curve(curve))
			order += 1
	return Maths.ranked(ranks).slice(0, _MOST_RING_TRIES).map(func(index: int) -> Bridge: return options[index])


func _turns(bridges: Array[Bridge], effort: Effort) -> Array:
	var options := []
	var ranks := []
	for bridge in bridges:
		await budget.breathe()
		var curves: Array
		if effort.steep:
			curves = [Curves.tilted_turns(bridge.start, bridge.end, effort.radius)]
		else:
			curves = LevelTurns.between(bridge.start, bridge.end, effort.radius, profile, _MOST_LEVEL_TRIES)
		for curve: Spline in curves:
			var asked := Shape.demands(curve) if curve else null
			if asked and allows(asked, effort, bridge):
				ranks.append(asked.length + bridge.extra + Curves.TIE_BREAK * effort.radius * options.size())
				options.append(bridge.with_curve(curve))
	return Maths.ranked(ranks).map(func(index: int) -> Bridge: return options[index])
