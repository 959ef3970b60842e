#pragma once

#include "replay/replay.h"
#include "replay/stream.h"

namespace replay::c {

/// A replay to read, in whichever formats this build has.
struct ReplayFile {
  std::string path;
  std::string format;  ///< These two are as in ReadOptions.
  std::optional<Schema> commandSchema;
  std::uint32_t maxExpansion = 0;  ///< 0 for the default.

  /// Throws Error for a null argument, and for options of another version.
  static ReplayFile of(const char* path, const replay_reader_options* options);
  /// The same, except that `options` may be null.
  static ReplayFile of(const char* path, const replay_reader_options* options,
                       std::uint32_t maxExpansion);
  [[nodiscard]] std::unique_ptr<RecordReader> open() const;

 private:
  [[nodiscard]] std::uint32_t limit() const {
    return maxExpansion != 0 ? maxExpansion : defaultMaxExpansion;
  }
};

}  // namespace replay::c
