# A replay's text form, written so that the file is readable whenever the game dies.
#
# While it is unfinished, it has no `end` boundary, which makes it an incomplete replay. A reader
# drops the last tick of such a text unless something follows that tick. So a placeholder follows,
# and each write goes over it.
extends Reference

const COUNTS = '{"replay":{"ticks":%-10d,"writtenTicks":%-10d,'
const PLACEHOLDER = '{"attachment":"unfinished","data":""}\n'

# Why the file is no longer written. Empty while it is.
var failure := ""
# Where the next lines go.
var end := 0

var _path: String
var _file := File.new()


# `header` is a JSON object with all of the header but its number of ticks.
func open(path: String, header: String, overwrites: bool) -> void:
	_path = path
	if path.get_extension() != "jsonl":
		failure = "%s: a recording is in the text form; end its name with .jsonl" % path
	elif _file.file_exists(path) and not overwrites:
		failure = "%s: it exists; choose another name, or set the option `overwrite`" % path
	elif _file.open(path, File.WRITE) != OK:
		failure = "%s: it cannot be created; check that its folder exists and is writable" % path
	append(COUNTS % [0, 0] + header.right(1) + '}\n{"boundary":"begin","tick":0}\n')


func set_tick_count(count: int) -> void:
	if _file.is_open():
		_file.seek(0)
		_file.store_string(COUNTS % [count, count])


func append(lines: String) -> void:
	_write(lines, PLACEHOLDER)


func finish(lines: String, last_tick: int) -> void:
	# The spaces cover what the boundary leaves of the placeholder.
	var boundary := '{"boundary":"end","tick":%d}' % last_tick
	_write(lines, "%-*s\n" % [PLACEHOLDER.length() - 1, boundary])
	close()


func close() -> void:
	_file.close()


func _write(lines: String, last_line: String) -> void:
	if not _file.is_open():
		return
	var bytes := (lines + last_line).to_utf8()
	_file.seek(end)
	_file.store_buffer(bytes)
	# Godot 3.2 has no flush, and reports no failed write. Asking for the length does both.
	if _file.get_len() < end + bytes.size():
		failure = "%s: it cannot be written, so the recording ends here; is the disk full?" % _path
		close()
	end += bytes.size() - last_line.length()
