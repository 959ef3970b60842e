#pragma once

// Git LFS keeps a large file elsewhere, and a few lines of text in its place.

#include "core/buffered_input.h"
#include "replay/error.h"

namespace replay {

inline bool isLfsPointer(BufferedInput& input) {
  constexpr std::string_view start = "version https://git-lfs.github.com/spec/";
  // The first test spares a live stream the wait for more bytes.
  return asText(input.peek(1)) == "v" && asText(input.peek(start.size())) == start;
}

/// The error's code is Io, since the replay is absent and not damaged.
inline void refuseLfsPointer(BufferedInput& input) {
  if (!isLfsPointer(input)) return;
  throw Error(ErrorCode::Io, input.name(),
              "it is only a Git LFS pointer to the replay; run `git lfs pull`, or in GitHub "
              "Actions give the checkout `lfs: true`");
}

}  // namespace replay
