#pragma once

#include <map>
#include <set>

#include "blame/game_trace.h"

namespace replay {

/// When the native code of a trace was built. Its line numbers are those of the source at that
/// time.
class BuildTime {
 public:
  explicit BuildTime(const GameTrace& trace);

  /// Whether that file has been edited since. It is never so for a script, which has no build.
  [[nodiscard]] bool isBeforeEditOf(const std::string& path) const;

 private:
  struct CompiledFile {
    std::int64_t built = 0;
    std::set<int> linesRun;
  };

  std::map<std::string, CompiledFile> files_;
  CompiledFile otherFile_;  // Stands for one that ran no code. It has the latest time.
};

std::string noteOnEditAfterBuild(const std::string& path);

}  // namespace replay
