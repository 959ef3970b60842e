#pragma once

#include <string_view>

namespace replay {

/// What editors on Windows and spreadsheets put at the start of a UTF-8 file.
constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

constexpr std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

}  // namespace replay
