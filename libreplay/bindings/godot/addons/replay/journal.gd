# A replay's text form, written so that the file is readable whenever the game dies.
#
# While it is unfinished, it has no `end` boundary, which makes it an incomplete replay. A reader
# drops the last tick of such a text unless something follows that tick. So a placeholder follows,
# and each write goes over it.
#
# What a full disk does not take waits in memory, and is tried again now and then.
extends Reference

const DiskSync = preload("disk_sync.gd")

const MOST_BACKLOG = 64 << 20
const RETRY_MS = 500
const COUNTS = '{"replay":{"ticks":%-10d,"writtenTicks":%-10d,'
const PLACEHOLDER = '{"attachment":"unfinished","data":""}\n'

# Why the file is no longer written. Empty while it is.
var failure := ""

var _path: String
var _file := File.new()
var _sync: DiskSync
var _end := 0  # Where the next lines go.
var _tick_count := 0
var _backlog := []
var _backlog_size := 0
var _retry_at := 0


# `header` is a JSON object with all of the header but its number of ticks.
func open(path: String, header: String, overwrites: bool) -> void:
	_path = path
	if path.get_extension() != "jsonl":
		failure = "%s: a recording is in the text form; end its name with .jsonl" % path
	elif _file.file_exists(path) and not overwrites:
		failure = "%s: it exists; choose another name, or set the option `overwrite`" % path
	elif _file.open(path, File.WRITE) != OK:
		failure = "%s: it cannot be created; check that its folder exists and is writable" % path
	else:
		_sync = DiskSync.new(path)
	append(COUNTS % [0, 0] + header.right(1) + '}\n{"boundary":"begin","tick":0}\n')


# Starts a tick. The next append() goes over its `commands`, and has to repeat them.
func begin_tick(commands: String) -> void:
	_tick_count += 1
	if _file.is_open() and _backlog.empty():
		_write_counts()
		if commands != "":
			_write((commands + PLACEHOLDER).to_utf8())


func append(lines: String) -> void:
	if not _file.is_open():
		return
	_backlog.append(lines)
	_backlog_size += lines.length()
	if _backlog.size() == 1 or OS.get_ticks_msec() >= _retry_at:
		_drain()
	if _backlog_size > MOST_BACKLOG:
		_fail()
		close()


func finish(lines: String) -> void:
	append(lines)
	if not _file.is_open():
		return
	# The spaces go past the placeholder, so that the file's length shows whether all was written.
	var boundary := '{"boundary":"end","tick":%d}' % max(_tick_count - 1, 0)
	if not (_drain() and _write(("%-*s\n" % [PLACEHOLDER.length(), boundary]).to_utf8())):
		_fail()
	close()


func close() -> void:
	if _file.is_open():
		_drain()
		_file.close()
		_sync.finish()


# Returns whether all of the backlog is in the file.
func _drain() -> bool:
	var is_retry := _retry_at != 0
	var count := 0
	for lines in _backlog:
		var bytes: PoolByteArray = (lines + PLACEHOLDER).to_utf8()
		if not _write(bytes):
			_backlog = _backlog.slice(count, _backlog.size() - 1)
			_retry_at = OS.get_ticks_msec() + RETRY_MS
			return false
		_end += bytes.size() - PLACEHOLDER.length()
		_backlog_size -= lines.length()
		count += 1
	_backlog.clear()
	_retry_at = 0
	if is_retry:
		_write_counts()
	return true


func _write_counts() -> void:
	_file.seek(0)
	_file.store_string(COUNTS % [_tick_count, _tick_count])
	_file.get_len()


func _write(bytes: PoolByteArray) -> bool:
	_file.seek(_end)
	_file.store_buffer(bytes)
	_sync.note_write()
	# Godot 3.2 has no flush, and reports no failed write. Asking for the length does both.
	return _file.get_len() >= _end + bytes.size()


func _fail() -> void:
	failure = "%s: it cannot be written, so the recording ends here; is the disk full?" % _path
