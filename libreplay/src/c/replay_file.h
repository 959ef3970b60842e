#pragma once

#include "replay/replay.h"
#include "replay/stream.h"

namespace replay::c {

/// A replay to read, in whichever formats this build has.
struct ReplayFile {
  std::string path;
  std::string format;  ///< These two are as in ReadOptions.
  std::optional<Schema> commandSchema;

  /// Throws Error for a null argument, and for options of another version.
  static ReplayFile of(const char* path, const replay_reader_options* options);
  [[nodiscard]] std::unique_ptr<RecordReader> open() const;
};

}  // namespace replay::c
