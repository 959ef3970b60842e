#pragma once

// The framing of a .rply file, as formats/rply.md specifies it.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "replay/bytes.h"

namespace replay {

constexpr std::array<std::uint8_t, 8> fileMagic = {0x89, 'R', 'P', 'L', 'Y', '\r', '\n', 0x1a};
constexpr std::uint16_t majorVersion = 1;
constexpr std::uint16_t minorVersion = 2;
/// The magic bytes and the two version numbers.
constexpr std::size_t preambleBytes = 12;
std::array<std::uint8_t, preambleBytes> currentPreamble(std::uint16_t minor = minorVersion);

enum class BlockType : std::uint16_t {
  Header = 1,
  Sources,
  Commands,
  Notes,
  Hashes,
  Keyframe,
  Trailer,
  IndexPage,
  Index,
  End,
  // These are optional, so that version 1.0 can still read such a file.
  KeyframeDelta = 12,
  ViewKeyframe,
  KeyframePromise,
  KeyframePiece,
  History,
  // Hashes of which some have a span. A reader of version 1.1 would take those for plain ones.
  SpanHashes,
  Rollbacks,
  // Only a journal has these two.
  Play,
  LateHistory,
  // Its bytes only raise the limit on work: see core/work.h.
  Padding,
  FirstUnassigned,
};

constexpr bool isKnown(BlockType type) {
  // Type 11 is never assigned: a conformance file of version 1.0 has it as an unknown block.
  return (type >= BlockType::Header && type <= BlockType::End) ||
         (type >= BlockType::KeyframeDelta && type < BlockType::FirstUnassigned);
}
constexpr bool isKeyframe(BlockType type) {
  return type == BlockType::Keyframe || type == BlockType::KeyframeDelta ||
         type == BlockType::ViewKeyframe;
}

/// Whether a block belongs to no group, and may stand anywhere after the header.
constexpr bool standsAnywhere(BlockType type) {
  return type == BlockType::KeyframePiece || type == BlockType::Play ||
         type == BlockType::LateHistory || type == BlockType::Padding;
}

struct Frame {
  static constexpr std::array<std::uint8_t, 4> sync = {0xb1, 0x0c, 0x4b, 0xe5};
  static constexpr std::size_t bytes = 28;

  static constexpr std::uint16_t required = 1;
  static constexpr std::uint16_t safeToCopy = 2;
  static constexpr std::uint16_t compressed = 4;

  BlockType type{};
  std::uint16_t flags = 0;
  std::uint32_t length = 0;
  std::uint32_t sequence = 0;
  std::uint64_t bodyChecksum = 0;

  /// `seed` ties a frame to its file: see BlockWriter.
  void store(std::uint8_t* out, std::uint64_t seed) const;
  /// Nothing if the sync word or the frame's own checksum is wrong.
  static std::optional<Frame> load(const std::uint8_t* in, std::uint64_t seed);
};

/// A block's body as the file has it, so that it can be copied without compressing it again.
struct StoredBlock {
  BlockType type{};
  bool isCompressed = false;
  Buffer bytes;
};

/// Where a block is: enough to go on reading from it.
struct BlockPosition {
  std::uint64_t offset = 0;
  std::uint32_t sequence = 0;
};

/// The body of the last block. Its fixed size lets a reader find it from the end of the file.
struct EndBody {
  static constexpr std::size_t bytes = 20;

  std::int64_t ticks = 0;
  BlockPosition index;  ///< Zero in a journal, which has none.

  [[nodiscard]] Buffer store() const;
  static EndBody load(Bytes body);
};

/// Whether the shorter of the two is the start of the other.
inline bool startAlike(Bytes a, Bytes b) {
  const std::size_t shared = std::min(a.size(), b.size());
  return std::ranges::equal(a.first(shared), b.first(shared));
}

std::uint64_t checksumOf(Bytes bytes, std::uint64_t seed = 0);

/// Throws Error (Corrupt). The caller that knows the file and the offset adds them.
[[noreturn]] void malformed(std::string_view problem);

}  // namespace replay
