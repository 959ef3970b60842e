#pragma once

#include <string>

#include "replay/records.h"

namespace replay {

/// All of a hash but its value. A block stores each shape once, and its hashes refer to it by
/// number.
struct HashShape {
  std::string channel;
  std::size_t bytes = 0;
  std::uint8_t span = 0;
  bool byModel = false;

  static HashShape of(const Hash& hash) {
    return {std::string(hash.channel), hash.value.size(), hash.span, hash.byModel};
  }
  [[nodiscard]] bool fits(const Hash& hash) const {
    return bytes == hash.value.size() && span == hash.span && byModel == hash.byModel &&
           channel == hash.channel;
  }
  friend auto operator<=>(const HashShape&, const HashShape&) = default;
};

}  // namespace replay
