#pragma once

#include <string>

#include "convert/zlib_stream.h"
#include "core/text.h"

namespace replay::report {

/// Deflates `content` and encodes it in base64. page/packing.js reverses this.
inline std::string packed(std::string_view content) {
  return toBase64(deflated(asBytes(content), {.level = 6, .finish = true}));
}

/// Cuts `text` to `most` bytes without splitting a character, and escapes control characters.
inline std::string clipped(std::string_view text, std::size_t most = 200) {
  return printable(startOf(text, most)) + (text.size() <= most ? "" : "…");
}

}  // namespace replay::report
