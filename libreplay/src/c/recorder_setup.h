#pragma once

// From the C structs that describe a recording to a Recorder.

#include "replay/recorder.h"
#include "replay/replay.h"

namespace replay::c {

/// These throw Error for an unknown ABI version or an invalid field.
Header fromC(const replay_header& header);
RecorderOptions fromC(const replay_recorder_options& options);

/// Records into the function that `destination` gives, or else into `path`. Throws Error if that
/// is refused, but not if the disk is full.
Recorder openRecorder(const std::string& path, const Header& header, const RecorderOptions& options,
                      const replay_recorder_options& destination);

}  // namespace replay::c
