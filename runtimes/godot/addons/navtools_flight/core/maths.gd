extends RefCounted
## Small helpers. Everything in this folder is in metres with Z up; only the two functions below know Godot's Y.

const UP := Vector3(0, 0, 1)
const ANY := Vector3.ZERO  ## as a direction: whichever


static func from_godot(v: Vector3) -> Vector3:
	return Vector3(v.x, -v.z, v.y)


static func to_godot(v: Vector3) -> Vector3:
	return Vector3(v.x, v.z, -v.y)


## The length seen from above.
static func level(v: Vector3) -> float:
	return sqrt(v.x * v.x + v.y * v.y)


## Degrees above the horizon, of a unit vector.
static func pitch(direction: Vector3) -> float:
	return rad_to_deg(asin(clampf(direction.z, -1, 1)))


## A level unit vector at right angles; any one if the direction is vertical.
static func left_of(direction: Vector3) -> Vector3:
	return Vector3(-direction.y, direction.x, 0).normalized() if level(direction) > 1e-6 else Vector3(0, 1, 0)


## 1 / radius of a curve seen from above, positive to the left, from its first two derivatives.
static func plan_curvature(first: Vector3, second: Vector3) -> float:
	var flat := level(first)
	return (first.x * second.y - first.y * second.x) / pow(flat, 3) if flat > 1e-6 * first.length() else 0.0


## Reads `values` at `x`, linearly between the rising `xs` and constant beyond them.
static func interpolate(x: float, xs: PackedFloat64Array, values: PackedFloat64Array) -> float:
	var row := xs.bsearch(x, false)
	if row == 0 or row == xs.size():
		return values[maxi(row - 1, 0)]
	return lerpf(values[row - 1], values[row], (x - xs[row - 1]) / (xs[row] - xs[row - 1]))


## The indices of the ranks from the lowest; equals keep their order.
static func ranked(ranks: Array) -> Array:
	var order := range(ranks.size())
	order.sort_custom(func(a: int, b: int) -> bool: return ranks[a] < ranks[b] or (ranks[a] == ranks[b] and a < b))
	return order


static func sorted_set(values: Array) -> Array:
	var distinct := []
	for value: Variant in values:
		if value not in distinct:
			distinct.append(value)
	distinct.sort()
	return distinct
