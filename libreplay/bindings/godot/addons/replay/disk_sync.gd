# Syncs a growing file every few seconds, so that a power cut takes only its end. GDScript has no
# call for that, so another thread runs the `sync` program. Windows has none.
extends Reference

const Reader = preload("reader.gd")

const PERIOD_MS = 2000

var _arguments := []
var _thread := Thread.new()
var _run := Run.new()
var _last := OS.get_ticks_msec()


class Run:
	var is_done := true

	func run(arguments: Array) -> void:
		OS.execute("sync", arguments, true, [], true)
		is_done = true


func _init(path: String) -> void:
	if OS.get_name() in ["X11", "Server"]:
		var file := File.new()
		file.open(path, File.READ)
		var whole := file.get_path_absolute()
		_arguments = ["--", Reader.quoted(whole), Reader.quoted(whole.get_base_dir().plus_file("."))]


func note_write() -> void:
	if _arguments.empty() or not _run.is_done or OS.get_ticks_msec() - _last < PERIOD_MS:
		return
	if _thread.is_active():
		_thread.wait_to_finish()
	_last = OS.get_ticks_msec()
	_run.is_done = false
	_thread.start(_run, "run", _arguments)


# Waits until all that was written is on the disk.
func finish() -> void:
	if not _arguments.empty():
		Run.new().run(_arguments)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _thread.is_active():
		_thread.wait_to_finish()
