# Prints what the add-on makes of the infinities and NaN that other programs write.
extends SceneTree

const JsonParser = preload("res://addons/replay/json_parser.gd")
const Reader = preload("res://addons/replay/reader.gd")
const StateHash = preload("res://addons/replay/state_hash.gd")


func _initialize() -> void:
	var parsed = JsonParser.new().parse('{"\\"NaN":[NaN,2,-Infinity,"Infinity"]}')['"NaN']
	var reader := Reader.new("others.jsonl")
	var hasher := StateHash.new()
	hasher.of({[1]: "int", [1.0]: "float"})
	print("RESULT ", to_json({
		"parsed": is_nan(parsed[0]) and parsed.slice(1, 3) == [2, -INF, "Infinity"],
		"config": reader.header.config.reach == INF,
		"command": reader.next().commands[0].command == [-INF],
		"partial": hasher.is_partial,
	}))
	quit()
