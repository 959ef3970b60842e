# Runs the example's own scene, with a key held down for a while.
extends SceneTree

var frames := 0


func _initialize() -> void:
	root.add_child(load("res://main.tscn").instance())


func _iteration(_delta: float) -> bool:
	frames += 1
	if frames == 5:
		Input.action_press("ui_right", 0.3)
	if frames == 12:
		Input.action_release("ui_right")
	if frames == 400:
		Input.action_press("ui_cancel")
	return false
