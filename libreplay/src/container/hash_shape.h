#pragma once

#include <string>

namespace replay {

/// A channel and a width. A block stores each once, and its hashes refer to them by number.
struct HashShape {
  std::string channel;
  std::size_t bytes = 0;

  friend auto operator<=>(const HashShape&, const HashShape&) = default;
};

}  // namespace replay
