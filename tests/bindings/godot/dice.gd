# Serves a game whose random generator notes each draw. LUCKY is the lowest roll that gives another.
extends SceneTree

const Replay = preload("res://addons/replay/replay.gd")


class Dice:
	var name := "dice"
	var number := 0
	var score := 0

	func start(_seed: int, _config) -> void:
		number = 1
		score = 0

	func step(_commands: Array) -> void:
		var first := roll()
		score += first
		if first >= int(OS.get_environment("LUCKY")):
			score += roll()  # This is the second roll.
		Replay.note("half", score / 2.0)

	func state() -> Dictionary:
		return {"number": number, "score": score}

	func roll() -> int:
		number = (number * 1664525 + 1013904223) & 0xffffffff
		var result := (number >> 16) % 6 + 1
		Replay.note("roll", result)
		return result


func _init() -> void:
	quit(Replay.serve(Dice.new()))
