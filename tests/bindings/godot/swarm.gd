# A game with a state of every type. The environment's FAULT says what is wrong with it.
extends Reference

var name := "swarm"
var version := 3
var tick_rate := 30
var fault := OS.get_environment("FAULT")
var world := {}


func start(game_seed: int, config):
	if config.has("refuse"):
		return "it has no such setting"
	world = {"seed": game_seed, "config": config, "heard": [], "bees": [], "by_cell": {}, "age": 0}
	if fault == "trips":
		play_sound(null)
	for id in config.get("bees", 3):
		world.bees.append({"id": id, "at": Vector2(id, 0.1), "energy": 1.0 / (id + 3)})


func step(commands: Array) -> Dictionary:
	var outcome := {"rejections": {}, "markers": []}
	print("tick ", world.age, ' {"error":"only a print"}')
	for index in commands.size():
		var command = commands[index].command
		if command is String and command == "bad":
			outcome.rejections[index] = "it is bad"
		elif command is String and command == "fatal" and fault == "dies":
			OS.kill(OS.get_process_id())
		elif command is String and command == "fatal" and fault == "errs":
			world.missing.member = 1
		elif command is String and command == "fatal" and fault == "stumbles":
			play_sound(null)
		elif command is String and command == "fatal" and fault == "holds":
			world.bees[1].owner = Reference.new()
		else:
			world.heard.append([typeof(command), command])
			outcome.markers.append("heard")
	for bee in world.bees:
		bee.at = bee.at.rotated(0.01)
		bee.energy = sqrt(bee.energy + 0.1)
	world.by_cell[Vector2(world.age % 3, 0)] = world.age
	world.by_cell[world.age % 2] = "x"
	if fault == "doubles" and world.age == 20:
		world.by_cell[[1]] = "y"
		world.by_cell[[1.0]] = "z"
	else:
		world.by_cell.erase([1.0])
	if fault == "slips" and world.age == 17:
		world.bees[2].energy *= 1.0 + pow(2.0, -52.0)
	world.age += 1
	return outcome


# A script error here ends only this function.
func play_sound(sound) -> void:
	sound.play()


func state() -> Dictionary:
	return world


func channels() -> Dictionary:
	return {"bees": world.bees, "heard": world.heard}


func load_state(saved: Dictionary) -> void:
	world = saved
