# Answers the calls `trace` and `takeTrace` with the notes of one start or step.
extends Reference

const JsonWriter = preload("json_writer.gd")

const MOST_NOTES = 100000
const ONLY_NOTES = ("A Godot game is traced only through its notes. Call Replay.note(label, value) "
		+ "where it decides something, above all in its random generator.")
const OWN_FOLDER = "/addons/replay/"

# It holds the trace while a tick is traced. A note has no handle, and a static function can reach
# no variable.
const LISTENING = []

var _is_armed := false
var _frames := []
var _frame_indices := {}
var _events := []
var _lacks_stacks := false
var _writer := JsonWriter.new()
var _mutex := Mutex.new()


# Has the next start or step traced.
func arm() -> void:
	_is_armed = true
	_frames = []
	_frame_indices = {}
	_events = []


func begin() -> void:
	if _is_armed:
		LISTENING.append(self)
	_is_armed = false


func end() -> void:
	LISTENING.clear()


func add(label: String, value) -> void:
	var stack := []
	var calls = get_stack()
	for call in calls if calls else []:
		if not OWN_FOLDER in call.source:
			stack.push_front([call.function, ProjectSettings.globalize_path(call.source), call.line])
		elif not stack.empty():
			break
	_mutex.lock()
	if stack.empty():
		_lacks_stacks = true
		stack = [["note(%s)" % to_json(label), "", 0]]
	if _events.size() < MOST_NOTES:
		var values := [{"name": label, "after": _text_of(value)}]
		_events.append({"kind": "note", "frame": _index_of(stack), "values": values})
	_mutex.unlock()


func take() -> Dictionary:
	var limits := [ONLY_NOTES]
	if _lacks_stacks:
		limits.append("Godot gave no stacks. Start it with --debug to get each note's line.")
	if _events.size() >= MOST_NOTES:
		limits.append("Only the first %d notes of the tick were kept." % MOST_NOTES)
	# No line can be traced, so a second trace with a window would add nothing.
	return {"frames": _frames, "events": _events, "hasEveryLine": true, "limits": limits}


# `stack` has the outermost call first.
func _index_of(stack: Array) -> int:
	var caller := -1
	for call in stack:
		var key := str(call, caller)
		if not _frame_indices.has(key):
			var frame := {"function": call[0], "file": call[1], "line": call[2]}
			if caller >= 0:
				frame.caller = caller
			_frame_indices[key] = _frames.size()
			_frames.append(frame)
		caller = _frame_indices[key]
	return caller


# str() would round a float, and show an object's id, which differs from run to run.
func _text_of(value) -> String:
	var text := _writer.write(value)
	return text if _writer.failure == "" else "a value that is no JSON"
