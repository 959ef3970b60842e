#pragma once

#include <string>

namespace replay {

/// A hash's channel and size. A block stores each shape once, and its hashes refer to it by number.
struct HashShape {
  std::string channel;
  std::size_t bytes = 0;

  friend auto operator<=>(const HashShape&, const HashShape&) = default;
};

}  // namespace replay
