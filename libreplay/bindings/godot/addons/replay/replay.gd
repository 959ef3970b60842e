# Records, reads and serves the replays of a Godot 3 game. docs/engines.md is the manual.
#
#     const Replay = preload("res://addons/replay/replay.gd")
extends Reference

const NoteTrace = preload("note_trace.gd")
const Reader = preload("reader.gd")
const Recorder = preload("recorder.gd")
const Server = preload("server.gd")


# Starts `game`, and returns the recorder that steps it.
static func record(path: String, game: Object, options := {}) -> Recorder:
	return Recorder.new(path, game, options)


# `max_expansion` raises the limit on work for each byte of a file that you trust.
static func read(path: String, max_expansion := Reader.DEFAULT_MAX_EXPANSION) -> Reader:
	return Reader.new(path, max_expansion)


# Notes a value for `replay blame`, which compares the notes of two builds. It does nothing until a
# tick is traced, and never enters a replay.
static func note(label: String, value) -> void:
	for trace in NoteTrace.LISTENING:
		trace.add(label, value)


# Whether the `replay` program has started this process, and waits for serve().
static func is_wanted() -> bool:
	return OS.get_environment("REPLAY_PORT") != ""


# Answers the `replay` program until that is done. Returns the exit status to quit with.
static func serve(game: Object) -> int:
	var failure: String = Server.new(game).run()
	if failure == "":
		return 0
	printerr("replay: ", failure)
	return 2
