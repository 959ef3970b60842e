#pragma once

#include <functional>
#include <string>

#include "replay/records.h"

namespace replay {

/// Where a field of the state is in this process. A field may have several places.
struct FieldPlace {
  std::string path;
  std::uintptr_t address = 0;
  std::size_t size = 0;
  /// Prints `size` bytes as the state prints the field. It is called after the step, with bytes
  /// that the place held at some moment of it. So it must not follow a pointer.
  std::function<std::string(Bytes)> print;
};

}  // namespace replay
