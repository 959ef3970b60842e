# Records a game from its own loop. If the recording fails, the game plays on unrecorded.
extends Reference

const CheckedGame = preload("checked_game.gd")
const Crash = preload("crash.gd")
const Journal = preload("journal.gd")
const JsonParser = preload("json_parser.gd")
const JsonWriter = preload("json_writer.gd")
const Types = preload("types.gd")

const MOST_COMMAND_BYTES = 16 << 20
const DEFAULTS = {
	"seed": 0,
	"config": {},
	"metadata": {},
	"attachments": {},
	"overwrite": false,
	"history": false,
	"hash_interval": 1,
	"keyframe_interval": 300,
	"rollback_window": 0,
	"note_system": false,
}

# Why the recording has stopped. Empty while all is well.
var failure := ""
# How many ticks finish() has left out of the file, since they were not final.
var ticks_left_out := 0

var _game: CheckedGame
var _options := DEFAULTS.duplicate(true)
var _journal := Journal.new()
var _writer := JsonWriter.new()
var _parser := JsonParser.new()
var _is_recording := true
var _next_tick := 0
var _commands := []
var _command_lines := []  # Without their closing braces.
var _hashed_tick := -1
var _keyframe_tick := -1
var _last_view := ""
# For each tick that is not final, oldest first: what rewinding to it has to restore.
var _predicted := []
var _discarded_marks := {}  # People's markers by tick, until that tick is played again.
var _restored_marks := []  # Those that the most recent tick has got from there.
var _begun_lines := ""  # Those of a tick that has begun, which the next append() has to repeat.


func _init(path: String, game: Object, options: Dictionary) -> void:
	_game = CheckedGame.new(game)
	_game.refuses_partial_hashes = true
	for name in options:
		if not DEFAULTS.has(name):
			_stop("there is no option `%s`; the options are %s" % [name, DEFAULTS.keys()])
		elif typeof(options[name]) != typeof(DEFAULTS[name]) and name != "config":
			_stop("the option `%s` needs a value of the same type as %s" % [name, DEFAULTS[name]])
		else:
			_options[name] = options[name]
	if _options.rollback_window < 0:
		_stop("the option `rollback_window` is negative; use 0 for none")
		_options.rollback_window = 0
	if _game.failure == "":
		var header := _writer.write(_header())
		_stop(_writer.failure)
		_game.start(_options["seed"], _options.config)
		if _check():
			_journal.open(path, header, _options.overwrite)
	_check()


# Queues a command for the next tick.
func add(source: String, command) -> void:
	var text := _writer.write(command)
	if _writer.failure != "":
		_stop("tick %d: a command: %s" % [_next_tick, _writer.failure])
	elif text.length() > MOST_COMMAND_BYTES / 4 and text.to_utf8().size() > MOST_COMMAND_BYTES:
		_stop("tick %d: a command is past the limit of 16 MiB; split it" % _next_tick)
	elif not _writer.is_plain:
		command = _parser.parse(text)  # The game must get the very value that playback will give it.
	elif command is Array or command is Dictionary:
		command = command.duplicate(true)
	_commands.append({"source": source, "command": command})
	_command_lines.append(
			'{"tick":%d,"source":%s,"command":%s' % [_next_tick, _writer.write(source), text])


# Writes the tick's commands, steps the game, and stores what came of it.
func step(microseconds = null) -> void:
	var tick := _next_tick
	var commands := _commands
	var lines := _command_lines
	_commands = []
	_command_lines = []
	_next_tick += 1
	_predicted.append({"start": _journal.size(), "view": _last_view, "is_broken": false, "marks": []})
	confirm(tick - _options.rollback_window)
	var length := _line(tick, {"microseconds": int(microseconds)}) if microseconds != null else ""
	_begun_lines = length + _commands_text(lines, {})
	_journal.begin_tick(_begun_lines)
	var outcome := _game.step(commands, microseconds)
	if not _check():
		return
	if outcome.broken_invariant != "" and not _predicted.empty():
		_predicted.back().is_broken = true
	var text := length + _commands_text(lines, outcome.rejections)
	for name in outcome.markers:
		text += _line(tick, {"marker": str(name), "byModel": true})
	var has_keyframe := _is_due(_options.keyframe_interval)
	if has_keyframe or _is_due(_options.hash_interval):
		text += _hashes_text(tick)
	var view := _game.state_text() if has_keyframe or _options.history else ""
	if _options.history:
		text += '{"tick":%d,"history":"%s"}\n' % [tick, _history_entry(view)]
	if has_keyframe:
		text += _keyframe_text(tick, view)
	if _check():
		_begun_lines = ""
		_journal.append(text)
		_check()
		_restore_marks(tick)


# Bookmarks the most recent tick.
func mark(name: String) -> void:
	# A game may give a marker again in each play.
	if name in _restored_marks:
		_restored_marks.erase(name)
		return
	_amend({"marker": name})
	if not _predicted.empty():
		_predicted.back().marks.append(name)


# Ends the recording, and says why in the file.
func note_crash(message: String) -> void:
	_write_crash(message)
	_stop("the game has crashed: " + message)


# Stores any bytes with the most recent tick.
func attach(name: String, data: PoolByteArray) -> void:
	_amend(_attachment(name, data))


# Call it when the game has loaded: `tick` is the next to be played again. Returns false, and
# changes nothing, if that is refused.
func rewind(tick: int) -> bool:
	var first := _next_tick - _predicted.size()
	if _options.rollback_window <= 0:
		return _refuse(tick, "played again: there is no rollback window; set `rollback_window`")
	if tick < first or tick > _next_tick:
		return _refuse(tick, "played again; rewind to a tick from %d to %d" % [first, _next_tick])
	if not _commands.empty():
		return _refuse(tick, "played again: commands have been added; rewind before adding any")
	if tick < _next_tick:
		_journal.take_back(_next_tick - tick, _predicted[tick - first].start)
		_last_view = _predicted[tick - first].view
		for each in range(tick, _next_tick):
			if not _predicted[each - first].marks.empty():
				_discarded_marks[each] = _predicted[each - first].marks
		_predicted.resize(tick - first)
		_next_tick = tick
		# The game is asked for no state until it has played again.
		_hashed_tick = tick - 1
		_keyframe_tick = tick - 1
	return true


# Makes the ticks up to and including `tick` final. Returns false if it has not been played.
func confirm(tick: int) -> bool:
	if tick >= _next_tick:
		return _refuse(tick, "confirmed before it is played; confirm it after its step")
	while _predicted.size() >= _next_tick - tick:
		_predicted.pop_front()
	return true


# Ends the file with a hash and a keyframe. Returns whether the whole game was recorded. Commands
# that no step has taken are kept, and leave the file incomplete.
func finish() -> bool:
	if _is_recording and not _commands.empty():
		_journal.begin_tick("")
		_journal.append(_commands_text(_command_lines, {}))
		_stop("commands were added after the last step; call step() once more for them")
	if _is_recording:
		_leave_out_predictions()
		for each in _discarded_marks.keys():
			_restore_marks(each)
	var tick := _next_tick - 1
	var text := ""
	if _is_recording and _hashed_tick < tick:
		text += _hashes_text(tick)
	if _is_recording and _keyframe_tick < tick:
		text += _keyframe_text(tick, _game.state_text())
	if _check():
		_journal.finish(text)
		_check()
	_is_recording = false
	return failure == ""


# They all stay if one has broken an invariant, so that the file shows it.
func _leave_out_predictions() -> void:
	for each in _predicted:
		if each.is_broken:
			return
	ticks_left_out = _predicted.size()
	if ticks_left_out > 0:
		rewind(_next_tick - ticks_left_out)


# Puts the markers of the discarded play of `tick` on the most recent tick.
func _restore_marks(tick: int) -> void:
	var names: Array = _discarded_marks.get(tick, [])
	_restored_marks = []
	for name in names:
		mark(name)
	_restored_marks = names
	_discarded_marks.erase(tick)


func _write_crash(message: String) -> void:
	if not _is_recording:
		return
	var tick = _next_tick - 1 if _next_tick > 0 else null
	var text := Crash.for_sharing(message)
	var crash := {"kind": "error", "type": "", "message": text, "tick": tick, "stack": []}
	var line := _writer.write(_attachment(Crash.ATTACHMENT, _writer.write(crash).to_utf8()))
	_journal.append(_begun_lines + line + "\n")


func _refuse(tick: int, problem: String) -> bool:
	push_error("replay: tick %d cannot be %s" % [tick, problem])
	return false


func _amend(members: Dictionary) -> void:
	if _next_tick > 0:
		_journal.append(_line(_next_tick - 1, members))
		_check()


func _attachment(name: String, data: PoolByteArray) -> Dictionary:
	return {"attachment": name, "data": Marshalls.raw_to_base64(data) if data.size() > 0 else ""}


func _header() -> Dictionary:
	var metadata := {}
	if _options.note_system:
		metadata["build.runtime"] = "Godot {major}.{minor}.{patch}".format(Engine.get_version_info())
		metadata["system.name"] = {"X11": "Linux", "Server": "Linux"}.get(OS.get_name(), OS.get_name())
	for key in _options.metadata:
		metadata[str(key)] = str(_options.metadata[key])
	var header := {
		"model": _game.property("name", ""),
		"modelVersion": str(_game.property("version", "")),
		"seed": Types.seed_to_text(_options["seed"]),
		"tickRate": _game.property("tick_rate", Engine.iterations_per_second),
		"metadata": metadata,
		"commandSchema": "json",
		"stateSchema": "json",
	}
	if not (_options.config is Dictionary and _options.config.empty()):
		header.config = _options.config
	if _game.property("content", null) != null:
		header.content = str(_game.property("content", ""))
	for name in _options.attachments:
		var attachment := _attachment(name, _options.attachments[name])
		header.attachments = header.get("attachments", []) + [attachment]
	return header


func _is_due(interval: int) -> bool:
	return interval > 0 and _next_tick % interval == 0


func _line(tick: int, members: Dictionary) -> String:
	return '{"tick":%d,%s\n' % [tick, _writer.write(members).right(1)]


func _commands_text(lines: Array, rejections: Dictionary) -> String:
	var text := ""
	for index in lines.size():
		text += lines[index]
		if rejections.has(index):
			text += ',"rejected":' + _writer.write(str(rejections[index]))
		text += "}\n"
	return text


func _hashes_text(tick: int) -> String:
	_hashed_tick = tick
	var text := '{"tick":%d,"hash":"%s"}\n' % [tick, _game.state_hash()]
	var channels := _game.channel_hashes()
	for name in channels:
		text += _line(tick, {"hash": channels[name], "channel": name})
	return text


# A zero byte and the whole view; or nothing, if the view has not changed.
func _history_entry(view: String) -> String:
	if view == _last_view:
		return ""
	_last_view = view
	var entry := PoolByteArray([0])
	entry.append_array(view.to_utf8())
	return Marshalls.raw_to_base64(entry)


func _keyframe_text(tick: int, view: String) -> String:
	_keyframe_tick = tick
	var member := '"keyframe"' if _game.can_load() else '"keyframe":null,"view"'
	var encoded := Marshalls.utf8_to_base64(view) if view != "" else ""
	return '{"tick":%d,%s:"%s"}\n' % [tick, member, encoded]


# Stops if the game or the file has failed. Returns whether it is still recording.
func _check() -> bool:
	if _game.failure != "":
		_write_crash(_game.failure)
		_stop(("tick %d: " % (_next_tick - 1) if _next_tick > 0 else "") + _game.failure)
	_stop(_journal.failure)
	return _is_recording


func _stop(problem: String) -> void:
	if problem == "" or not _is_recording:
		return
	failure = problem
	_is_recording = false
	_journal.close()
	push_error("replay: " + problem)
