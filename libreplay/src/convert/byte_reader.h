#pragma once

// Little-endian fields of a game's binary file.

#include <algorithm>
#include <cstring>

#include "replay/bytes.h"

namespace replay {

/// Past the end it gives zeros and empty views, so that a caller need check only once.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : bytes_(bytes) {}

  Bytes take(std::size_t count) {
    if (count > left()) {
      overran_ = true;
      count = 0;
      offset_ = bytes_.size();
    }
    offset_ += count;
    return bytes_.subspan(offset_ - count, count);
  }
  /// Of at most 8 bytes.
  std::uint64_t number(std::size_t width) {
    std::uint64_t value = 0;
    unsigned shift = 0;
    for (const std::uint64_t byte : take(width)) {
      value |= byte << shift;
      shift += 8;
    }
    return value;
  }
  std::uint8_t u8() { return number(1); }
  std::uint16_t u16() { return number(2); }
  std::uint32_t u32() { return number(4); }
  /// Up to a zero byte, which it also takes.
  std::string_view text() {
    const std::string_view found = asText(take(std::ranges::find(rest(), 0) - rest().begin()));
    take(1);
    return found;
  }
  /// Takes `expected` if it comes next.
  bool skip(std::string_view expected) {
    if (!asText(rest()).starts_with(expected)) return false;
    offset_ += expected.size();
    return true;
  }

  [[nodiscard]] Bytes rest() const { return bytes_.subspan(offset_); }
  [[nodiscard]] std::size_t left() const { return bytes_.size() - offset_; }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] bool overran() const { return overran_; }

 private:
  Bytes bytes_;
  std::size_t offset_ = 0;
  bool overran_ = false;
};

inline void appendNumber(Buffer& out, std::uint64_t value, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) out.push_back(static_cast<std::uint8_t>(value >> 8 * i));
}

inline void appendBytes(Buffer& out, Bytes bytes) {
  out.insert(out.end(), bytes.begin(), bytes.end());
}

}  // namespace replay
