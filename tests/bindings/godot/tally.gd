# The Godot side of ../cases_test.py.
extends SceneTree

const Replay = preload("res://addons/replay/replay.gd")
const JsonParser = preload("res://addons/replay/json_parser.gd")


class Tally:
	var traits := Array(OS.get_environment("TRAITS").split(" "))
	var name := "tally"
	var version := 3
	var tick_rate := 30
	var content = null if "nocontent" in traits else "mods"
	var now := {"total": 0}
	var reads := 0

	func start(_seed: int, config) -> void:
		now = {"ticks": 0, "time": 0, "total": config.get("from", 0)}

	func set_tick_length(microseconds: int) -> void:
		now.time += microseconds

	func step(commands: Array) -> Dictionary:
		var rejections := {}
		now.ticks += 1
		for index in commands.size():
			if commands[index].command < 0:
				rejections[index] = "only upwards"
			else:
				now.total += commands[index].command
		now.total += int("slips" in traits and now.ticks == 21)
		if "throws" in traits and now.ticks == 21 and now.total != 21:
			now.get("nothing").boom()
		return {
			"rejections": rejections,
			"markers": ["twenty"] if now.ticks == 21 else [],
			"broken_invariant": "too much" if now.total > 1000 else "",
		}

	func state() -> Dictionary:
		reads += 1
		return now

	func channels() -> Dictionary:
		return {"sum": now.total}

	func create_ai(_source: String, _style: String, _seed: int) -> Object:
		return self

	func propose(_tick: int) -> Array:
		return [1]


class Loading:
	extends Tally

	func load_state(saved: Dictionary) -> void:
		now = saved


class Hashing:
	extends Loading

	func own_hash() -> int:
		return now.total * 1000 + now.ticks


var folder := OS.get_environment("FOLDER") + "/"
var game := Tally.new()
var options := {}
var saves := {}
var recorder


func _initialize() -> void:
	if not "noload" in game.traits:
		game = Hashing.new() if "ownhash" in game.traits else Loading.new()
	var file := File.new()
	file.open(folder + "script", File.READ)
	for line in file.get_as_text().split("\n", false):
		var outcome := "ok" if run(line.split(" ")) else "refused"
		var text: String = recorder.failure if recorder else ""
		printt("RESULT", outcome, game.now.total, game.reads,
				recorder.ticks_left_out if line == "left" else text)
	quit()


func run(words: PoolStringArray) -> bool:
	match words[0]:
		"set":
			var names := words[1].split(".", true, 1)
			var value = JsonParser.new().parse(words[2])
			value = value.to_utf8() if names[0] == "attachments" else value
			options[names[0]] = {names[1]: value} if names.size() > 1 else value
		"open":
			recorder = Replay.record(folder + words[1], game, options)
		"add":
			recorder.add(words[1], int(words[2]))
		"step":
			recorder.callv("step", [int(words[1])] if words.size() > 1 else [])
		"mark":
			recorder.mark(words[1])
		"attach":
			recorder.attach(words[1], words[2].to_utf8())
		"save":
			saves[words[1]] = game.now.duplicate()
		"load":
			game.call("load_state", saves[words[1]].duplicate())
		"rewind", "confirm":
			return recorder.call(words[0], int(words[1]))
		"finish":
			recorder.finish()
		"limit":
			OS.execute("prlimit", ["--pid", str(OS.get_process_id()), "--fsize=%s:" % words[1]], true)
		"serve":
			Replay.serve(game)
	return true
