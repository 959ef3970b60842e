#pragma once

// From the C structs that describe a recording to a Recorder.

#include "replay/recorder.h"
#include "replay/replay.h"

namespace replay::c {

/// These throw Error for an invalid field.
Header fromC(const replay_header& header);
RecorderOptions fromC(const replay_recorder_options& options);
/// Reads options by name, from a JSON object. Throws Error (BadInput) for one that is not known.
RecorderOptions parseOptions(std::string_view json);

/// Starts the setup's game as `header` says, and gives `header` its description. `options` get what
/// checks the game's load. Throws Error if the game fails, or cannot do what they ask.
std::unique_ptr<Model> startGame(const replay_recorder_setup& setup, Header& header,
                                 RecorderOptions& options);

/// Records into the function that `destination` gives, or else into `path`. Throws Error if that
/// is refused, but not if the disk is full.
Recorder openRecorder(const std::string& path, const Header& header, RecorderOptions options,
                      const replay_recorder_setup& destination);

}  // namespace replay::c
