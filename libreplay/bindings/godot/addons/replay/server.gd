# The game's side of the line protocol. It runs over a socket, since Godot cannot read a pipe.
extends Reference

const CheckedGame = preload("checked_game.gd")
const ErrorWatch = preload("error_watch.gd")
const JsonParser = preload("json_parser.gd")
const JsonWriter = preload("json_writer.gd")
const NoteTrace = preload("note_trace.gd")
const Types = preload("types.gd")

const LINE_FEED = 10

var _game: CheckedGame
var _errors := ErrorWatch.new()
var _peer := StreamPeerTCP.new()
var _parser := JsonParser.new()
var _writer := JsonWriter.new()
var _notes := NoteTrace.new()
var _ais := {}  # By source.


func _init(game: Object) -> void:
	_game = CheckedGame.new(game)


# Returns once the program hangs up. The result says why it could not serve, or is empty.
func run() -> String:
	var port := OS.get_environment("REPLAY_PORT")
	if not port.is_valid_integer():
		return "REPLAY_PORT is not set; let `replay` start this game, with --model 'exec:COMMAND'"
	_peer.connect_to_host("127.0.0.1", int(port))
	while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(1)
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return "nothing listens on REPLAY_PORT (%s); run the game on the machine of `replay`" % port
	_peer.set_no_delay(true)
	_send(_writer.write({"token": OS.get_environment("REPLAY_TOKEN")}))
	var lines := _receive()
	while not lines.empty():
		for line in lines:
			_serve(line)
		lines = _receive()
	return ""


# Waits for one or more whole lines. There are none once the connection has ended.
func _receive() -> PoolStringArray:
	var bytes := PoolByteArray()
	while bytes.empty() or bytes[bytes.size() - 1] != LINE_FEED:
		var piece := _peer.get_data(int(max(_peer.get_available_bytes(), 1)))
		if piece[0] != OK:
			return PoolStringArray()
		bytes.append_array(piece[1])
	return bytes.get_string_from_utf8().split("\n", false)


func _send(line: String) -> void:
	_peer.put_data((line + "\n").to_utf8())


# Sends the game's failure instead, if there is one. Returns whether there was none.
func _answer(line: String, may_refuse := false) -> bool:
	var printed := _errors.before_answer()
	if printed != "" and may_refuse:
		# An error in the answer would only refuse the config or the save, and this is a crash.
		print(printed)
		_peer.disconnect_from_host()
		return false
	var failure := _game.failure if _game.failure != "" else printed
	_game.failure = ""
	_send(line if failure == "" else _writer.write({"error": failure}))
	return failure == ""


func _serve(line: String) -> void:
	var request = _parser.parse(line)
	if not request is Dictionary:
		_answer(_writer.write({"error": "the request is no object: " + _parser.failure}))
		return
	match request.get("op"):
		"hello":
			_answer(_writer.write(_greeting()) if _game.failure == "" else "")
		"start":
			_notes.begin()
			_game.start(Types.seed_from(request["seed"]), request.config)
			_notes.end()
			_answer_with_hash()
		"step":
			for index in request.steps.size():
				var length = request.microseconds[index] if request.has("microseconds") else null
				if not _answer(_step(int(request.firstTick) + index, request.steps[index], length)):
					break
		"ai":
			var ai := _game.create_ai(request.source, request.style, Types.seed_from(request["seed"]))
			_ais[request.source] = ai
			_answer('{"ai":true}' if ai != null else "{}", true)
		"propose":
			_answer('{"commands":%s}' % _game.proposal_text(_ais[request.source], int(request.tick)))
		"save":
			_answer('{"save":%s}' % _game.state_text() if _game.can_load() else "{}")
		"view":
			_answer("{}" if _game.can_load() else '{"view":%s}' % _game.state_text())
		"draw":
			_answer('{"picture":%s}' % _game.picture_text() if _game.can_draw() else "{}")
		"load":
			if not _game.can_load():
				_answer("{}")
				return
			_game.load_state(request.save)
			_answer_with_hash()
		"call":
			_answer(_answer_to_call(request.name))
		_:
			_answer("{}")


func _answer_to_call(name: String) -> String:
	match name:
		"trace":
			_notes.arm()
			return '{"result":{}}'
		"takeTrace":
			return _writer.write({"result": _notes.take()})
	return "{}"


func _answer_with_hash() -> void:
	_answer('{"hash":"%s"}' % _game.state_hash() if _game.failure == "" else "", true)


func _greeting() -> Dictionary:
	return {
		"protocol": 1,
		"name": _game.property("name", ""),
		"version": str(_game.property("version", "")),
		"content": str(_game.property("content", "")),
		"tickRate": _game.property("tick_rate", Engine.iterations_per_second),
	}


func _step(tick: int, commands: Array, microseconds) -> String:
	var count := commands.size()
	_notes.begin()
	var outcome := _game.step(commands, microseconds)
	_notes.end()
	var line := '{"tick":%d,"hash":"%s"' % [tick, _game.state_hash()]
	var rejections := []
	for index in count:
		if outcome.rejections.has(index):
			rejections.append({"command": index, "reason": str(outcome.rejections[index])})
	var extras := {
		"rejections": rejections,
		"markers": Array(PoolStringArray(outcome.markers)),
		"hashes": _game.channel_hashes(),
		"brokenInvariant": outcome.broken_invariant,
	}
	for key in extras:
		if not extras[key].empty():
			line += ',"%s":%s' % [key, _writer.write(extras[key])]
	return line + "}"
