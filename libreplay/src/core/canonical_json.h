#pragma once

#include "core/canonical_writer.h"

namespace replay {

/// Says when two JSON values are the same: when they give the same bytes here. The state hash and
/// every comparison rest on this.
class CanonicalJson {
 public:
  /// The result lasts until the next call.
  std::string_view operator()(const Json& value) {
    writer_.clear();
    writer_.add(value);
    return asText(writer_.bytes());
  }

 private:
  CanonicalWriter writer_;
};

}  // namespace replay
