extends RefCounted
## What a curve asks of a flyer: how tightly it turns, and how steeply it rises and falls.

const Maths := preload("maths.gd")
const Spline := preload("spline.gd")

const _KINK := 0.2 * PI / 180  # tangents that differ by more make a corner
const _STEPS := 16


class Demands:
	var length := 0.0
	var bend := 0.0  ## the greatest, in radians a metre; corners at joints do not count
	var climb := -90.0  ## the steepest, in degrees
	var dive := -90.0

	func within_slopes(max_climb: float, max_dive: float) -> bool:
		return climb <= max_climb + 0.5 and dive <= max_dive + 0.5


## Radians a metre that the flyer turns: in space, or in compass heading where that is more.
## The compass counts less and less above 60° of pitch, since straight up it has no meaning.
static func bend(velocity: Vector3, acceleration: Vector3) -> float:
	var speed := velocity.length()
	if speed == 0:
		return 0.0
	var turning := velocity.cross(acceleration) / (speed * speed * speed)
	var level_squared := (velocity.x * velocity.x + velocity.y * velocity.y) / (speed * speed)
	return maxf(turning.length(), absf(turning.z) / maxf(level_squared, 0.25))


static func demands(spline: Spline) -> Demands:
	var asked := Demands.new()
	var highest := -1.0
	var lowest := 1.0
	for i in spline.segments:
		var before := Vector3.ZERO
		for step in _STEPS + 1:
			var t := float(step) / _STEPS
			var velocity := spline.velocity_in(i, t)
			asked.bend = maxf(asked.bend, bend(velocity, spline.acceleration_in(i, t)))
			var rise := velocity.normalized().z
			highest = maxf(highest, rise)
			lowest = minf(lowest, rise)
			if step:
				var span := (before.length() + velocity.length()) / (2 * _STEPS)
				var turn := before.angle_to(velocity)  # a cusp can hide between samples, but not its turn
				asked.length += span
				asked.bend = maxf(asked.bend, 1e9 if turn > 1 else turn / maxf(span, 1e-12))
			before = velocity
	asked.climb = Maths.pitch(Maths.UP * highest)
	asked.dive = -Maths.pitch(Maths.UP * lowest)
	return asked


## A road without repeated points, and with a direction at every point; null if it has no length.
static func flyable_form(road: Spline) -> Spline:
	var mended := Spline.new()
	for i in road.segments:
		var chord := road.b[i] + road.c[i] + road.d[i]
		var leave := road.b[i]
		var arrive := road.velocity_in(i, 1)
		var span := (leave.length() + (leave + road.c[i]).length() + arrive.length()) / 3
		if chord.length() <= 1e-3 and not (span > 1e-3 and road.segments == 1):
			continue
		var no_leave := leave.length() < 0.03 * span
		var no_arrive := arrive.length() < 0.03 * span
		if no_leave:
			leave = chord if no_arrive else chord - arrive / 3
		if no_arrive:
			arrive = chord if no_leave else chord - leave / 3
		# A straight segment whose handles overshoot would double back on itself.
		var along := chord.normalized()
		if along.cross(leave).length() + along.cross(arrive).length() < 1e-4 * span and chord.length() > 1e-3:
			leave = chord
			arrive = chord
		mended.add(road.a[i], chord, leave, arrive)
	return mended if mended.segments else null


## The distances at which a curve is not smooth.
static func corners(spline: Spline) -> Array:
	var found := []
	for i in range(1, spline.segments):
		if spline.velocity_in(i - 1, 1).angle_to(spline.b[i]) > _KINK:
			found.append(spline.knot_distance(i))
	return found
