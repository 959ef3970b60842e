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
const BLANK_BYTES = 1024  # The system is given this many in one write.
const COUNTS = '{"replay":{"ticks":%-10d,"writtenTicks":%-10d,'
const PLACEHOLDER = '{"attachment":"unfinished","data":""}\n'

# Why the file is no longer written. Empty while it is.
var failure := ""

var _path: String
var _file := File.new()
var _sync: DiskSync
var _end := 0  # Where the next lines go.
var _blank_from := 0  # The file holds only spaces from here on.
var _tick_count := 0
var _backlog := []  # Of PoolByteArrays.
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
	_backlog.append(lines.to_utf8())
	_backlog_size += _backlog.back().size()
	if _backlog.size() == 1 or OS.get_ticks_msec() >= _retry_at:
		_drain()
	if _backlog_size > MOST_BACKLOG:
		_fail()
		close()


# The size of all that has been appended.
func size() -> int:
	return _end + _backlog_size


# Takes back the last `ticks`, which began when size() was `kept`.
func take_back(ticks: int, kept: int) -> void:
	_tick_count -= ticks
	if not _file.is_open():
		return
	while not _backlog.empty() and size() > kept:
		_backlog_size -= _backlog.pop_back().size()
	_end = int(min(_end, kept))
	# Godot cannot shorten a file. Blanking it from the back leaves a readable one at every moment.
	while _blank_from > _end:
		var count := int(min(_blank_from - _end, BLANK_BYTES))
		_blank_from -= count
		_file.seek(_blank_from)
		_file.store_string(" ".repeat(count))
	if _backlog.empty():
		_write_counts()
	_write(PLACEHOLDER.to_utf8())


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
		if not _write(lines + PLACEHOLDER.to_utf8()):
			_backlog = _backlog.slice(count, _backlog.size() - 1)
			_retry_at = OS.get_ticks_msec() + RETRY_MS
			return false
		_end += lines.size()
		_backlog_size -= lines.size()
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
	_blank_from = int(max(_blank_from, _end + bytes.size()))
	_sync.note_write()
	# Godot 3.2 has no flush, and reports no failed write. Asking for the length does both.
	return _file.get_len() >= _end + bytes.size()


func _fail() -> void:
	failure = "%s: it cannot be written, so the recording ends here; is the disk full?" % _path
