#pragma once

#include <functional>
#include <string>

#include "fields/addresses.h"
#include "replay/records.h"

namespace replay {

/// Where a field of the state is in this process. A field may have several places.
struct FieldPlace {
  using Type = FieldAddress::Type;

  /// The path that was asked for, or that of a scalar inside it. A list's own path stands for its
  /// count or its links.
  std::string path;
  std::uintptr_t address = 0;
  std::size_t size = 0;
  /// Prints `size` bytes as the state prints the field. It is called after the step, with bytes
  /// that the place held at some moment of it. So it must not follow a pointer.
  std::function<std::string(Bytes)> print;
  Type type = Type::Unsigned;  ///< Only a text has another size than 1, 2, 4 or 8.
  /// The field was here only before the tick. The memory may since have been freed, or unmapped.
  bool isLeft = false;
};

}  // namespace replay
