#pragma once

// The text of an input log around its frames, and what only the whole log can tell about them.

#include "convert/bk2/frame.h"
#include "core/buffered_input.h"

namespace replay::bk2 {

constexpr std::string_view keyLabel = "LogKey:";

/// Where the key belongs in `start`, the text before the first frame: after its label, or else at
/// the start of the line after "[Input]", where Gym Retro writes it. The size of `start` otherwise.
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
