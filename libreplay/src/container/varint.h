#pragma once

// Unsigned LEB128, and a bounds-checked cursor to read it with.

#include "container/block.h"
#include "container/scratch_bytes.h"
#include "replay/error.h"

namespace replay {

inline void appendVarint(ScratchBytes& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.append(static_cast<std::uint8_t>(value | 0x80));
  out.append(static_cast<std::uint8_t>(value));
}

/// Appends the size as a varint, and then the bytes.
inline void appendSized(ScratchBytes& out, Bytes bytes) {
  appendVarint(out, bytes.size());
  out.append(bytes);
}

/// Writes a value below 2^14 with no branch, and returns its end. It needs room for two bytes.
inline std::uint8_t* storeShortVarint(std::uint8_t* to, std::uint32_t value) {
  const std::uint32_t isLong = value >= 0x80 ? 1 : 0;
  to[0] = static_cast<std::uint8_t>(value | isLong << 7);
  to[1] = static_cast<std::uint8_t>(value >> 7);
  return to + 1 + isLong;
}

/// Throws Error (Corrupt) past the end.
class ByteCursor {
 public:
  ByteCursor() = default;
  explicit ByteCursor(Bytes bytes) : rest_(bytes) {}

  Bytes take(std::size_t count) {
    if (count > rest_.size()) malformed("its data ends early");
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  /// Reads what appendSized() has written.
  Bytes takeSized() { return take(varint(UINT64_MAX)); }
  std::uint8_t byte() { return take(1).front(); }

  /// For a number that one of the limits bounds. Throws Error (Limit), naming it.
  std::uint64_t limited(std::uint64_t most, std::string_view limit) {
    const std::uint64_t value = varint(UINT64_MAX);
    if (value <= most) return value;
    throw Error(ErrorCode::Limit, "it is past the limit of " + std::string(limit));
  }

  std::uint64_t varint(std::uint64_t most) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint8_t next = byte();
      value |= std::uint64_t{next & 0x7fU} << shift;
      if (next < 0x80 && value <= most) return value;
      if (next < 0x80) break;
    }
    malformed("a number in it is out of range");
  }

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

 private:
  Bytes rest_;
};

}  // namespace replay
