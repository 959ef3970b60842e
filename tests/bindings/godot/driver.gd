# Does what the environment's TASK says, and prints the result as JSON after `RESULT`.
extends SceneTree

const Replay = preload("res://addons/replay/replay.gd")
const Decimal = preload("res://addons/replay/decimal.gd")
const JsonParser = preload("res://addons/replay/json_parser.gd")
const JsonWriter = preload("res://addons/replay/json_writer.gd")
const StateHash = preload("res://addons/replay/state_hash.gd")

var game = load("res://swarm.gd").new()
var path := OS.get_environment("FILE")


func _initialize() -> void:
	var task := OS.get_environment("TASK")
	if task == "":
		quit(Replay.serve(game))
		return
	print("RESULT ", JsonWriter.new().write(call(task)))
	quit()


func samples() -> Array:
	var zero := 0.0
	return [
		null, true, 1, 1.0, zero * -1.0, 0.1, 1.0 / 3.0, INF, -INF, NAN, (1 << 53) + 1, 1 << 63,
		"", "s1", 'a "b" \\ 12\n\t' + char(1) + char(11) + "é😀", [], {}, {"$": "Vector2", "x": 1, "y": 2},
		{"z": 1, "a": [2.5]}, {1: "int", "1": "text", 1.5: 0, Vector2(1, 2): [], [1]: null},
		Vector2(0.1, -INF), Vector3(1, 2, 0.3), Rect2(1, 2, 3, 0.7), Color(0.1, 0.2, 0.3, 0.4),
		Quat(0.1, 0.2, 0.3, 0.4), Plane(0.1, 0.2, 0.3, 4), AABB(Vector3.ONE, Vector3.UP),
		Basis(Vector3.UP, 0.3), Transform2D(0.3, Vector2.ONE), Transform(Basis(Vector3.UP, 1), Vector3.UP),
		PoolByteArray([1, 2, 255]), PoolByteArray(), PoolIntArray([-1]), PoolRealArray([0.1]),
		PoolStringArray(["a"]), PoolVector2Array([Vector2.ONE]), PoolVector3Array([Vector3.ONE]),
		PoolColorArray([Color.red]),
	]


# The samples that come back as something else.
func round_trip() -> Array:
	var changed := []
	for sample in samples():
		var again = JsonParser.new().parse(JsonWriter.new().write(sample))
		if typeof(again) != typeof(sample) or var2bytes(again) != var2bytes(sample):
			changed.append([sample, again])
	return changed


# For each line of a float's bits and its shortest decimal: our decimal, and the bits that we read.
func floats() -> Array:
	var file := File.new()
	file.open(path, File.READ)
	var decimal := Decimal.new()
	var results := []
	for pair in JsonParser.new().parse(file.get_as_text()):
		var bits := StreamPeerBuffer.new()
		bits.put_64(pair[0])
		bits.put_double(pair[1])
		bits.seek(0)
		results.append([decimal.to_text(bits.get_double()), bits.get_64()])
	return results


func hashes() -> Dictionary:
	var hasher := StateHash.new()
	var each := []
	for sample in samples():
		each.append(hasher.of(sample))
	return {
		"each": each,
		"plain": hasher.of({"a": [1, 0.5, "é", null, true], 2: Vector2(1, 2), "b": PoolByteArray([7])}),
		"ordered": hasher.of([{"a": 1, "b": {2: 0, "c": 1}}, 0]),
		"reordered": hasher.of([{"b": {"c": 1, 2: 0}, "a": 1.0}, 0.0]),
	}


func record() -> Dictionary:
	var options = JsonParser.new().parse(OS.get_environment("OPTIONS"))
	var recorder := Replay.record(path, game, options)
	for tick in 40:
		if tick == 2:
			for sample in samples():
				recorder.add("p1", sample)
		if tick == 5:
			recorder.add("p2", "good")
			recorder.add("p1", "bad")
		if tick == 30:
			recorder.add("p1", "fatal")
		if tick == 35 and game.fault == "shouts":
			recorder.add("p1", "x".repeat(17000000))
		if tick == 20 and game.fault == "pauses":
			OS.delay_msec(2100)
		recorder.step()
		if tick == 9:
			recorder.mark("look")
	return {"finished": recorder.finish(), "failure": recorder.failure, "age": game.world.age}


# Also plays the replay, and counts the ticks whose hash the game gives again.
func read() -> Dictionary:
	var reader := Replay.read(path)
	var ticks := []
	var agreeing := 0
	if reader.failure == "":
		game.start(reader.header["seed"], reader.header.config)
	var tick = reader.next()
	while tick != null:
		ticks.append(tick)
		game.step(tick.commands)
		agreeing += int(tick.hashes.get("") == StateHash.new().of(game.state()))
		tick = reader.next()
	return {
		"header": reader.header, "ticks": ticks, "agreeing": agreeing,
		"crash": reader.crash, "complete": reader.is_complete, "failure": reader.failure,
	}
