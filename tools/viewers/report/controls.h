#pragma once

#include <vector>

#include "core/json_writer.h"
#include "replay/stream.h"

namespace replay::report {

/// Finds the sources that send input frames: a command in nearly every tick of a long run. A count
/// of their commands would show nothing.
class InputFrameFinder {
 public:
  /// Give it every tick in turn.
  void add(const TickRecord& record);
  [[nodiscard]] bool sendsFrames(SourceId source) const;
  [[nodiscard]] bool foundAny() const;

 private:
  struct Source {
    std::int64_t commands = 0;
    std::int64_t following = 0;  ///< Commands whose source also had one in the tick before.
    Tick lastTick;
  };

  std::vector<Source> sources_;
};

/// Reads the replay, and writes a lane for each button and axis that those sources use. A flag is a
/// button, and a number is an axis. Each text that a field holds is a button too.
void writeControls(JsonWriter& out, RecordReader& replay, const InputFrameFinder& frames);

}  // namespace replay::report
