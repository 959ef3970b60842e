#pragma once

#include <string>

namespace replay {

/// What the hashes in a block have in common, and so store only once.
struct HashShape {
  std::string channel;
  std::size_t bytes = 0;
};

}  // namespace replay
