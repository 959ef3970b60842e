#pragma once

#include <string_view>
#include <vector>

namespace replay {

struct SourceLoop {
  int line = 0;
  bool isOpenEnded = false;  ///< It neither counts nor iterates, as with `while` and `for (;;)`.

  friend bool operator==(const SourceLoop&, const SourceLoop&) = default;
};

/// The loops that hold all of `lines`, innermost first. A line that is in no loop is passed over.
/// It goes by keywords and indentation, and so serves most languages.
std::vector<SourceLoop> loopsAround(std::string_view source, std::vector<int> lines);

}  // namespace replay
