extends Node3D
## A dragon that flies from perch to perch.

const Flyer := preload("../addons/navtools_flight/sky_flyer.gd")
const PERCHES := ["Crag", "Tower", "Mesa"]
const REST := 1.5  # seconds on each

var _perch := 0

@onready var _dragon: Flyer = $Dragon
@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	_dragon.motion_changed.connect(_show)  # a game would play an animation of that name
	_dragon.failed.connect(_show)
	_dragon.arrived.connect(_rest)
	_dragon.place_at(PERCHES[0])
	_fly_on()


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_select"):
		_dragon.knock(_dragon.global_basis.x * 40)
	elif event.is_action_pressed("ui_accept"):
		_fly_on()


func _process(delta: float) -> void:
	var lift := -sin(TAU * _dragon.wingbeat) * 0.7 * _dragon.effort
	$Dragon/RightWing.rotation.z = lift
	$Dragon/LeftWing.rotation.z = -lift
	$Probe.global_position = _dragon.probe
	var behind := _dragon.global_position + _dragon.global_basis.z * 18 + Vector3.UP * 8
	_camera.look_at_from_position(_camera.position.lerp(behind, minf(2 * delta, 1)), _dragon.global_position)


func _rest() -> void:
	$Rest.start(REST)


func _fly_on() -> void:
	$Rest.stop()
	_perch = (_perch + 1) % PERCHES.size()
	_dragon.go_to(PERCHES[_perch])


func _show(text: String) -> void:
	$Status.text = "To %s: %s\nSpace knocks the dragon aside. Enter sends it to the next perch." % [PERCHES[_perch], text]
