#pragma once

#include "replay/stream.h"

namespace replay::c {

/// A replay to read, in whichever formats this build has.
struct ReplayFile {
  std::string path;
  std::string format;  ///< These two are as in ReadOptions.
  std::optional<Schema> commandSchema;

  [[nodiscard]] std::unique_ptr<RecordReader> open() const;
};

}  // namespace replay::c
