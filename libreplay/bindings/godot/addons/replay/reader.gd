# Reads a replay, tick by tick. It reads the text form itself, and lets `replay` convert any other.
extends Reference

const Crash = preload("crash.gd")
const JsonParser = preload("json_parser.gd")
const Types = preload("types.gd")

const INCOMPLETE_STATUS = 3
# These three are those of the library's limit on work.
const DEFAULT_MAX_EXPANSION := 4096
const FREE_BYTES = 65536
const WORK_OF_TICK = 8

# Why it cannot be read, or read on. Empty while all is well.
var failure := ""
# `name`, `version`, `seed`, `config`, `start_state`, `first_tick`, `ticks`, `tick_rate`, `metadata`.
var header := {}
# Whether the replay was finished, and not cut off. It is known once next() has returned null.
var is_complete := false
# What ended the recording, and the first failure that the game went on after. Each is null, or has
# `kind`, `type`, `message`, `tick` and `stack`. They are known when `is_complete` is.
var crash = null
var survived_crash = null

var _path: String
var _max_expansion: int
var _most_ticks := 0.0
var _converted := ""
var _file := File.new()
var _length := 0
var _parser := JsonParser.new()
var _has_json_state := false
var _line_number := 0
var _line = null  # The first that is not yet part of a tick. Null at the end.
var _tick := 0
var _expects_boundaries := false
var _awaits_end := false
var _saw_ending := false  # A line that follows all ticks, so that the last tick is whole.


func _init(path: String, max_expansion := DEFAULT_MAX_EXPANSION) -> void:
	_path = path
	_max_expansion = max_expansion
	if not _file.file_exists(path):
		failure = "%s: there is no such file" % path
	elif path.get_extension() != "jsonl":
		_convert()
	if failure == "" and _file.open(path if _converted == "" else _converted, File.READ) != OK:
		failure = "%s: it cannot be opened; check its permissions" % path
	if failure == "":
		_most_ticks = float(_file.get_len() + FREE_BYTES) * max_expansion / WORK_OF_TICK
		_read_header()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _converted != "":
		_file.close()
		Directory.new().remove(_converted)


# The next tick, or null at the end and after a failure.
func next():
	var is_cut: bool = _line == null and _awaits_end
	var is_over: bool = _line == null
	if header.get("ticks") != null:
		is_over = _tick >= header.first_tick + header.ticks
		if is_over and _line != null:
			_fail('its tick is past the end; raise "ticks" in the header')
	if failure == "" and not is_over and not is_cut:
		_check_gap()
	if failure != "" or is_over or (is_cut and not _saw_ending):
		is_complete = failure == "" and not is_cut
		return null
	var tick := {"number": _tick, "commands": [], "markers": [], "hashes": {}, "keyframe": null}
	while _line != null and _line.tick == _tick:
		_add_line(tick)
		_advance()
	_tick += 1
	var may_lack_lines: bool = _line == null and _awaits_end and not _saw_ending
	return null if failure != "" or (may_lack_lines and tick.keyframe == null) else tick


# Empty ticks take no room in a text, so a few bytes could claim years of them.
func _check_gap() -> void:
	var ticks: int = header.ticks if _line == null else _line.tick - header.first_tick
	if ticks > _most_ticks:
		_fail("its empty ticks would take more time than a file of its size may; "
				+ "if you trust the file, raise max_expansion")


func _convert() -> void:
	var program := OS.get_environment("REPLAY_PROGRAM")
	program = "replay" if program == "" else program
	var target := "user://replay-%d-%d.jsonl" % [OS.get_process_id(), get_instance_id()]
	var source := ProjectSettings.globalize_path(_path)
	var arguments := ["convert", "--force", "-o", quoted(ProjectSettings.globalize_path(target))]
	arguments += ["--max-expansion", str(_max_expansion)]
	var output := []
	var status := OS.execute(quoted(program), arguments + ["--", quoted(source)], true, output, true)
	var said := PoolStringArray(output).join("").strip_edges()
	if (status == 0 or status == INCOMPLETE_STATUS) and _file.file_exists(target):
		_converted = target
	elif status == 2:
		failure = said
	else:
		failure = ("%s: only the text form is read without the program `%s`, which did not run (%s); "
				+ "put it on the PATH, or set REPLAY_PROGRAM") % [_path, program, said]


# OS.execute() puts each word in double quotes for a shell, and escapes nothing.
static func quoted(word: String) -> String:
	if OS.get_name() != "Windows":
		for special in ["\\", '"', "$", "`"]:
			word = word.replace(special, "\\" + special)
	return word


func _read_header() -> void:
	var line = _parse_line()
	if line == null or not line.get("replay") is Dictionary:
		_fail('there is no header; start with a line such as {"replay":{"model":"NAME"}}')
		return
	var given: Dictionary = line.replay
	if int(given.get("textVersion", 1)) > 1:
		_fail("it is in a newer version of the text form; upgrade the add-on")
		return
	_has_json_state = str(given.get("stateSchema")) == "json"
	var rate = given.get("tickRate", 0)
	header = {
		"name": given.get("model", ""),
		"version": given.get("modelVersion", ""),
		"seed": Types.seed_from(given.get("seed", 0)),
		"config": _exact(given, "config"),
		"start_state": _state_in(given.get("startState")),
		"first_tick": int(given.get("firstTick", 0)),
		"ticks": int(given.ticks) if given.has("ticks") else null,
		"tick_rate": float(rate[0]) / rate[1] if rate is Array else float(rate),
		"metadata": given.get("metadata", {}),
	}
	_tick = header.first_tick
	_expects_boundaries = given.has_all(["ticks", "writtenTicks"]) and given.ticks >= given.writtenTicks
	_advance()
	_awaits_end = _awaits_end or (_expects_boundaries and _line_number == 1)


# A line has an infinity or a NaN in quotes. The text beside the value shows that it is a number.
func _exact(holder: Dictionary, key: String):
	var value = holder.get(key, {})
	var text = holder.get(key + "Text")
	return _unquoted(value) if text is String and JsonParser.has_bare_words(text) else value


func _unquoted(value):
	if value is Array or value is Dictionary:
		for key in value.keys() if value is Dictionary else range(value.size()):
			value[key] = _unquoted(value[key])
	return JsonParser.NOT_FINITE.get(value, value) if value is String else value


# A game's own bytes stay bytes.
func _state_in(base64):
	if not base64 is String:
		return null
	var bytes := Marshalls.base64_to_raw(base64)
	var state = _parser.parse(bytes.get_string_from_utf8()) if _has_json_state else null
	return state if state != null else bytes


func _add_line(tick: Dictionary) -> void:
	if _line.has("command"):
		var command := {"source": _line.get("source", ""), "command": _exact(_line, "command")}
		if _line.get("rejected") != null:
			command.rejected = _line.rejected
		tick.commands.append(command)
	elif _line.has("hash"):
		tick.hashes[_line.get("channel", "")] = _line["hash"]
	elif _line.has("marker"):
		tick.markers.append({"name": _line.marker, "by_game": _line.get("byModel", false)})
	elif _line.has("microseconds"):
		tick.microseconds = _line.microseconds
	elif _line.has("keyframe"):
		tick.keyframe = _state_in(_line.get("view", _line.keyframe))


# Moves on to the next line that belongs to a tick.
func _advance() -> void:
	_line = _parse_line()
	while _line != null and (_line.has("boundary") or not _line.has("tick")):
		if _line.has("boundary"):
			_awaits_end = _expects_boundaries and str(_line.boundary) == "begin"
		elif _line.has("attachment") or _line.has("block"):
			_saw_ending = true
			_take_crash()
		else:
			_fail('"tick" is missing; add it')
		_line = _parse_line()
	if _line != null and (not _line.tick is int or _line.tick < _tick):
		_fail("its tick is out of order, or no whole number; sort the lines by tick")
		_line = null


func _take_crash() -> void:
	var name := str(_line.get("attachment"))
	if name == Crash.ATTACHMENT or name == Crash.SURVIVED_ATTACHMENT:
		var found = _parser.parse(Marshalls.base64_to_utf8(str(_line.get("data"))))
		set("crash" if name == Crash.ATTACHMENT else "survived_crash", found)


# Asking for the length drops the file's buffer, so that is done only at the last known end.
func _has_more() -> bool:
	if _file.get_position() >= _length:
		_length = _file.get_len()
	return _file.get_position() < _length


func _parse_line():
	while failure == "" and _has_more():
		var text := _file.get_line().strip_edges()
		_line_number += 1
		if text == "":
			continue
		var line = _parser.parse(text)
		if line is Dictionary:
			return line
		if not (_awaits_end and _file.eof_reached()):  # A crash may cut the last line.
			_fail(_parser.failure if _parser.failure != "" else "it is no JSON object")
	return null


func _fail(problem: String) -> void:
	if failure == "":
		failure = "%s: line %d: %s" % [_path, max(_line_number, 1), problem]
