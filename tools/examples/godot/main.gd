# All of the glue: it plays and records the game, or serves it to the `replay` program.
extends Node2D

const Replay = preload("res://addons/replay/replay.gd")
var game := preload("rally.gd").new()
var recorder: Replay.Recorder

func _ready() -> void:
	if Replay.is_wanted():
		set_physics_process(false)
		get_tree().quit(Replay.serve(game))
		return
	var options := {"seed": OS.get_unix_time(), "history": true, "overwrite": true}
	recorder = Replay.record("rally.jsonl", game, options)

func _physics_process(_delta: float) -> void:
	var push := Input.get_action_strength("ui_right") - Input.get_action_strength("ui_left")
	if push != 0.0:
		recorder.add("player", {"type": "push", "by": push})
	recorder.step()
	update()
	if game.lives == 0 or Input.is_action_pressed("ui_cancel"):
		get_tree().quit()

func _exit_tree() -> void:  # Closing the window comes here too.
	if recorder and not recorder.finish(): OS.exit_code = 1

func _draw() -> void:
	draw_circle(game.ball, 4.0, Color.white)
	draw_rect(game.paddle, Color.orange)
