extends RefCounted
## Spreads one plan over frames. Its steps call `await budget.breathe()`, and its owner calls `resume` each frame.

signal _resumed

## Once it is set, every search gives up at its next step.
var cancelled := false

var _deadline := 0  # microseconds


func resume(milliseconds: float) -> void:
	_deadline = Time.get_ticks_usec() + int(1000 * minf(milliseconds, 1e9))
	_resumed.emit()


## Lets the waiting steps run out, which frees them.
func cancel() -> void:
	cancelled = true
	_resumed.emit()


func breathe() -> void:
	if not cancelled and Time.get_ticks_usec() >= _deadline:
		await _resumed
