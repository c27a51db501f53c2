extends SceneTree
## Flies the flights of job.json one after the other through level.bin's triangles, and writes tracks.json.
## Run it with --fixed-fps 30: each physics frame is then one tick of the flyer.

const Flyer := preload("addons/navtools_flight/sky_flyer.gd")


func _initialize() -> void:
	Engine.physics_ticks_per_second = 30
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	var numbers := FileAccess.get_file_as_bytes("res://level.bin").to_float32_array()
	var faces := PackedVector3Array()
	for i in range(0, numbers.size(), 3):
		faces.append(Vector3(numbers[i], numbers[i + 1], numbers[i + 2]))
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	root.add_child(_body(shape))
	await physics_frame
	var tracks := []
	for flight: Dictionary in job.flights:
		tracks.append(await _fly(flight))
	var file := FileAccess.open("res://tracks.json", FileAccess.WRITE)
	file.store_string(JSON.stringify(tracks))
	file.close()
	quit()


func _body(shape: Shape3D) -> StaticBody3D:
	var body := StaticBody3D.new()
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	return body


func _fly(flight: Dictionary) -> Dictionary:
	var flyer := Flyer.new()
	flyer.asset = "res://sky.json"
	flyer.profile_name = flight.flyer
	flyer.planning_budget = flight.budget
	flyer.add_child(_body(SphereShape3D.new()))  # its own, which must not be in its way
	root.add_child(flyer)
	var track := {"points": [], "ups": [], "motions": [], "failures": [], "arrived": false, "frames": []}
	flyer.motion_changed.connect(func(motion: StringName) -> void: track.motions.append(motion))
	flyer.failed.connect(func(reason: String) -> void: track.failures.append(reason))
	flyer.arrived.connect(func() -> void: track.arrived = true)
	var calls: Array = flight.calls
	flyer.set_physics_process(false)
	await physics_frame
	var idle := 0
	while track.points.size() < flight.ticks and idle < 60 and (calls or not track.arrived):
		await physics_frame
		while calls and calls[0].tick <= track.points.size():
			_call(flyer, calls.pop_front())
			track.arrived = false
		var before := flyer.global_position
		var began := Time.get_ticks_usec()
		flyer._physics_process(1.0 / 30)
		track.frames.append((Time.get_ticks_usec() - began) / 1000.0)
		idle = idle + 1 if track.failures and before.distance_to(flyer.global_position) < 0.1 else 0
		if flyer.motion:
			track.points.append(_list(flyer.global_position))
			track.ups.append(_list(flyer.global_basis.y))
	track.path = Array(flyer.get_path_points(10)).map(_list)
	track.sections = flyer.get_sections().map(_ranges)
	flyer.free()
	return track


func _call(flyer: Node3D, order: Dictionary) -> void:
	var arguments := []
	for value: Variant in order.arguments:
		arguments.append(Vector3(value[0], value[1], value[2]) if value is Array else value)
	if order.method != "move_target":
		flyer.callv(order.method, arguments)
		return
	if not flyer.target:
		flyer.target = Node3D.new()
		flyer.target.top_level = true
		flyer.add_child(flyer.target)
	flyer.target.global_position = arguments[0]


func _ranges(part: RefCounted) -> Array:
	return [part.start, part.end, part.speed.x, part.speed.y, part.turn_rate.y, part.roll.x, part.roll.y]


func _list(point: Vector3) -> Array:
	return [point.x, point.y, point.z]
