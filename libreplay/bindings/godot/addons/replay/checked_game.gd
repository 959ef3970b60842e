# Calls a game for the recorder and the server, and checks what comes back.
extends Reference

const JsonWriter = preload("json_writer.gd")
const StateHash = preload("state_hash.gd")

const OUTCOME_TYPES = {
	"rejections": TYPE_DICTIONARY, "markers": TYPE_ARRAY, "broken_invariant": TYPE_STRING
}

# The first thing that has gone wrong since it was last emptied.
var failure := ""
# Only a recorder sets this, since stored replays with such hashes have to go on verifying.
var refuses_partial_hashes := false

var _game: Object
var _writer := JsonWriter.new()
var _hash := StateHash.new()
var _returns_outcomes := false


func _init(game: Object) -> void:
	_game = game
	if game == null or not game.get("name") is String:
		_fail("the game has no name; give it a variable `name` that holds a String")
		return
	for method in ["start", "step", "state"]:
		if not game.has_method(method):
			_fail("the game has no function `%s`; add it" % method)


func property(name: String, default):
	return default if _game.get(name) == null else _game.get(name)


func can_load() -> bool:
	return _game.has_method("load_state")


func can_draw() -> bool:
	return _game.has_method("draw_picture")


func start(game_seed: int, config) -> void:
	_fail(_game.start(game_seed, config))


func load_state(state) -> void:
	_fail(_game.load_state(state))


# Returns the outcome, with every member of OUTCOME_TYPES.
func step(commands: Array, microseconds) -> Dictionary:
	if microseconds != null and _game.has_method("set_tick_length"):
		_game.set_tick_length(int(microseconds))
	var outcome := {"rejections": {}, "markers": [], "broken_invariant": ""}
	var count := commands.size()
	var given = _game.step(commands)
	if not given is Dictionary:
		# An error ends the function, which then returns null. That shows where no log is read.
		if _returns_outcomes:
			_fail("step() returned no Dictionary this time; look for a script error in it")
		return outcome
	_returns_outcomes = true
	for key in given:
		if typeof(given[key]) == OUTCOME_TYPES.get(key, -1):
			outcome[key] = given[key]
		else:
			_fail("step() returned a wrong `%s`; it may give `rejections` (a Dictionary), " % [key]
					+ "`markers` (an Array) and `broken_invariant` (a String)")
	for index in outcome.rejections:
		if not index is int or index < 0 or index >= count:
			_fail("step() rejected command %s of %d; count from 0 in each tick" % [index, count])
	return outcome


func state_hash() -> String:
	if not _game.has_method("own_hash"):
		return _hash_of(_state(), "the state")
	var own = _game.own_hash()
	if own is int:
		return "%08x%08x" % [(own >> 32) & 0xffffffff, own & 0xffffffff]
	_fail("own_hash() returned no int; look for a script error in it")
	return ""


func state_text() -> String:
	return _text_of(_state(), "the state")


func picture_text() -> String:
	var picture = _game.draw_picture()
	if not picture is Dictionary:
		_fail("draw_picture() returned no Dictionary; look for a script error in it")
	return _text_of(picture, "the picture")


# Returns null if the game has no AI.
func create_ai(source: String, style: String, ai_seed: int) -> Object:
	return _game.create_ai(source, style, ai_seed) if _game.has_method("create_ai") else null


func proposal_text(ai: Object, tick: int) -> String:
	var commands = ai.propose(tick)
	if not commands is Array:
		_fail("propose() returned no Array; look for a script error in it")
	return _text_of(commands, "the AI's commands")


# The hash of each part that the game's channels() returns, by its name.
func channel_hashes() -> Dictionary:
	var hashes := {}
	var parts = _game.channels() if _game.has_method("channels") else {}
	if not parts is Dictionary:
		_fail("channels() returned no Dictionary; look for a script error in it")
		return hashes
	for name in parts:
		hashes[str(name)] = _hash_of(parts[name], "the channel %s" % [name])
	return hashes


func _state():
	var state = _game.state()
	if state == null:
		_fail("state() returned nothing; look for a script error in it")
	return state


func _hash_of(value, what: String) -> String:
	var digits := _hash.of(value)
	if digits == "":
		_text_of(value, what)
		_fail(what + ": it is nested too deeply")
	elif refuses_partial_hashes and _hash.is_partial:
		_fail(what + " has a Dictionary with two keys such as [1] and [1.0], so one would not be "
				+ "hashed; give its keys one type")
	return digits


func _text_of(value, what: String) -> String:
	var text := _writer.write(value)
	if _writer.failure != "":
		_fail("%s: %s" % [what, _writer.failure])
	return text


func _fail(problem) -> void:
	if failure == "" and problem is String:
		failure = problem
