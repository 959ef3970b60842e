# Notices script errors. GDScript has no exceptions: an error only ends the function that it is in,
# and prints a line to standard error.
extends Reference

const PREFIX = "SCRIPT ERROR"
const MARK = "\u001e"

var _log := File.new()
var _is_marking := false
var _seen := 0


func _init() -> void:
	if _log.open("/proc/self/fd/2", File.READ) == OK:
		_seen = _log.get_len()


# Call it before each answer. Where standard error goes to a file, it returns the first script error
# since the last call, or nothing. Otherwise it marks the place there, for `replay` to look.
func before_answer() -> String:
	if not _log.is_open():
		printerr(MARK if _is_marking else MARK + "replay: fail on " + PREFIX)
		_is_marking = true
		return ""
	var start := _seen
	_seen = _log.get_len()
	if _seen <= start:
		return ""
	# Other processes may append to the same file, so only read up to this one's last write.
	var end := _own_offset()
	_log.seek(start)
	while _log.get_position() < end and not _log.eof_reached():
		var line := _log.get_line()
		if line.begins_with(PREFIX):
			return line
	return ""


func _own_offset() -> int:
	var info := File.new()
	return int(info.get_line()) if info.open("/proc/self/fdinfo/2", File.READ) == OK else _seen
