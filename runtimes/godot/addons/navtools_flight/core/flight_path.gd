extends RefCounted
## A verified curve, sampled, with all that a flyer needs to follow it. A joint of the curve has two rows.

const Maths := preload("maths.gd")
const Profile := preload("profile.gd")
const Shape := preload("shape.gd")
const Spline := preload("spline.gd")
const Stretch := preload("network.gd").Stretch
const Trace := preload("airspace.gd").Trace

enum Arrival { STOP, PASS, LAND }

const _SETTLING_TIME := 0.4  # seconds before the goal from which it flies exactly on the path
const _LEAST_ROWS := 16  # per segment
const _MOST_ROWS := 2000
const _SURGE := 1.05  # how far a wingbeat may carry it past a speed that the designer set
const _LEAD_SLOPE := 0.15  # metres of lead gained or lost per metre flown

var spline: Spline
var profile: Profile
var start_speed: float
var arrival: Arrival
var stretches: Array[Stretch]
var length: float

var distances := PackedFloat64Array()
var parameters := PackedFloat64Array()
var rises := PackedFloat64Array()  ## the sine of the pitch
var bends := PackedFloat64Array()  ## radians a metre
var curvatures := PackedFloat64Array()  ## seen from above, positive to the left
var rooms := PackedFloat64Array()  ## metres to spare round the body, at least
var wanted := PackedFloat64Array()  ## the speed that it flaps to keep
var squared_limits := PackedFloat64Array()  ## of the speed that it brakes to stay under
var speeds := PackedFloat64Array()  ## expected
var leads := PackedFloat64Array()  ## metres from the flyer to the probe
var steep := PackedFloat64Array()  ## 1 past the climb or dive limit, else 0


func _init(curve: Spline, trace: Trace, flyer: Profile, speed: float, ending: Arrival, directed: Array[Stretch]) -> void:
	spline = curve
	profile = flyer
	start_speed = speed
	arrival = Arrival.PASS if ending == Arrival.STOP and not flyer.can_hover else ending
	stretches = directed
	_sample()
	length = distances[-1]
	_find_rooms(trace)
	_limit_speeds()
	_choose_leads()
	_fly()


func read(column: PackedFloat64Array, distance: float) -> float:
	return Maths.interpolate(distance, distances, column)


## The row at or before a distance.
func row(distance: float) -> int:
	return clampi(distances.bsearch(distance, false), 1, distances.size() - 1) - 1


## Whether the speed that it starts with leaves it within its turn rate.
func can_brake_in_time() -> bool:
	for i in speeds.size():
		if speeds[i] * bends[i] > deg_to_rad(profile.turn_rate) * 0.97:
			return false
	return true


func _sample() -> void:
	var before := Vector3.ZERO
	for segment in spline.segments:
		var span := spline.knot_distance(segment + 1) - spline.knot_distance(segment)
		var count := int(clampf(span / (profile.turn_radius / 4), _LEAST_ROWS, _MOST_ROWS))
		for step in count + 1:
			var t := float(step) / count
			var velocity := spline.velocity_in(segment, t)
			var acceleration := spline.acceleration_in(segment, t)
			var distance := spline.distance_at(segment + t)
			var bend := Shape.bend(velocity, acceleration)
			if distances and distance - distances[-1] > 1e-6:
				var between := before.angle_to(velocity) / (distance - distances[-1])
				bends[-1] = maxf(bends[-1], between)
				bend = maxf(bend, between)
			distances.append(maxf(distance, distances[-1]) if distances else 0.0)
			parameters.append(segment + t)
			rises.append(velocity.normalized().z)
			bends.append(bend)
			curvatures.append(Maths.plan_curvature(velocity, acceleration))
			before = velocity


## For each row, the least room that there can be between its two neighbours.
func _find_rooms(trace: Trace) -> void:
	var probed := PackedFloat64Array(Array(trace.parameters).map(spline.distance_at))
	var dips := trace.rooms.duplicate()
	for i in dips.size() - 1:
		dips[i] = (trace.rooms[i] + trace.rooms[i + 1] - (probed[i + 1] - probed[i])) / 2
	var last := distances.size() - 1
	for i in distances.size():
		var least := INF
		var first := maxi(probed.bsearch(distances[maxi(i - 1, 0)], false) - 1, 0)
		for span in range(first, maxi(probed.bsearch(distances[mini(i + 1, last)], false), first + 1)):
			least = minf(least, dips[span])
		rooms.append(maxf(least, 1e-4))


func _limit_speeds() -> void:
	var limits := PackedFloat64Array()
	for i in distances.size():
		var pitch := Maths.pitch(Maths.UP * rises[i])
		steep.append(float(profile.can_hover and (pitch > profile.max_climb + 2 or pitch < -profile.max_dive - 2)))
		wanted.append(profile.cruise_speed)
		# A tick is flown in a straight line, which strays from a turn by speed × turn rate × tick² / 8.
		var squeezed := maxf(2 * rooms[i] / (profile.planned_turn_rate * pow(Profile.TICK, 2)), profile.slowest)
		var turning := profile.planned_turn_rate / maxf(bends[i], 1e-12)
		limits.append([turning, squeezed, profile.max_speed, profile.hover_speed if steep[i] else INF].min())
	for stretch in stretches:
		if stretch.speed > 0:
			var speed := clampf(stretch.speed, profile.slowest, profile.max_speed)
			var end := mini(distances.bsearch(stretch.end) + 1, distances.size())
			for i in range(maxi(distances.bsearch(stretch.start) - 1, 0), end):
				wanted[i] = speed
				limits[i] = minf(limits[i], _SURGE * speed)
	if arrival != Arrival.PASS:
		limits[-1] = minf(limits[-1], profile.acceleration * Profile.TICK)
	for limit in limits:
		squared_limits.append(limit * limit)
	_ramp_down(squared_limits, 2 * profile.acceleration)


## A chaser cuts a turn of radius R by lead² / 2R. Its speed limit says how tight a turn can be here.
func _choose_leads() -> void:
	var settling := length - _SETTLING_TIME * sqrt(squared_limits[-1])
	for i in distances.size():
		var radius := minf(sqrt(squared_limits[i]), profile.cruise_speed) / profile.planned_turn_rate
		var lead := minf(sqrt(0.8 * rooms[i] * radius), 0.3 * radius)
		if i == 0 or distances[i] >= settling:
			leads.append(0)
		else:
			leads.append(minf(lead, leads[-1] + _LEAD_SLOPE * (distances[i] - distances[i - 1])))
	_ramp_down(leads, _LEAD_SLOPE)


func _fly() -> void:
	var speed := start_speed
	for i in distances.size():
		var sudden := start_speed * start_speed - 2 * profile.hard_braking * distances[i]
		squared_limits[i] = maxf(squared_limits[i], sudden)
		if i:
			var squared := speed * speed + 2 * (distances[i] - distances[i - 1]) * profile.gain(speed, wanted[i], rises[i])
			var stall := minf(speed, minf(profile.hover_speed, wanted[i]))
			speed = sqrt(minf(maxf(squared, stall * stall), squared_limits[i]))
		speeds.append(speed)


## Lowers a column until it nowhere falls faster than `slope` per metre.
func _ramp_down(column: PackedFloat64Array, slope: float) -> void:
	for i in range(column.size() - 2, -1, -1):
		column[i] = minf(column[i], column[i + 1] + slope * (distances[i + 1] - distances[i]))
