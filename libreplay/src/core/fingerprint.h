#pragma once

#include "core/canonical_writer.h"
#include "core/compare.h"
#include "core/json_writer.h"

namespace replay {

/// Gives a number that is equal for values that compareValues() finds equal, and all but never for
/// others. It reuses its memory.
class Fingerprinter {
 public:
  std::uint64_t operator()(TypedValue value);

 private:
  JsonWriter printed_;
  JsonDocument document_;
  CanonicalWriter canonical_;
};

}  // namespace replay
