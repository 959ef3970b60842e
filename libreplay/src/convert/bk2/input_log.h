#pragma once

// Reads the text around an input log's frames, and surveys the log as a whole.

#include "convert/bk2/frame.h"
#include "core/buffered_input.h"

namespace replay::bk2 {

constexpr std::string_view keyLabel = "LogKey:";

/// Returns the offset of the log key in `start`, the text before the first frame. The key follows
/// its label. With no label it is on the line after "[Input]", where Gym Retro writes it. Failing
/// both, returns the size of `start`.
std::size_t keyOffsetIn(std::string_view start);

/// How many controls of `usual` come before the first that `logKey` names. A key with no label
/// leaves out the console's buttons, which are the first group.
std::size_t unnamedControlsOf(std::string_view start, std::string_view logKey,
                              const FrameLine& usual);

/// Takes the next frame's line, which is empty at the end. Appends other lines to `before`.
std::string_view takeFrame(BufferedInput& log, std::string& before);

struct LogSurvey {
  /// The most usual shape among the frames. Each button has the first letter that it shows, and
  /// each axis the value at which it seems to rest.
  FrameLine usual;
  std::uint64_t frames = 0;
};
/// Reads `log` to its end.
LogSurvey surveyLog(BufferedInput& log, std::string_view logKey);

}  // namespace replay::bk2
