#include "container/archive_codec.h"

#include "container/archive_model.h"
#include "core/limits.h"

namespace replay {
namespace {

/// Decoding is slow, so a small chunk may not stand for a large one.
std::size_t mostContentOf(std::size_t storedBytes) {
  return std::min(256 * storedBytes + 4096, 16 * limits::mebibyte);
}

/// The interval that both halves of the arithmetic coder narrow, bit by bit.
struct Interval {
  std::uint32_t low = 0;
  std::uint32_t high = UINT32_MAX;

  /// A 1 takes the part up to here.
  [[nodiscard]] std::uint32_t middle(int chanceOfOne) const {
    return low + static_cast<std::uint32_t>(std::uint64_t{high - low} * chanceOfOne >> 16);
  }
  /// Calls `onSettled` with each leading byte on which the two ends then agree.
  template <typename OnSettled>
  void narrow(bool bit, std::uint32_t at, OnSettled onSettled) {
    (bit ? high : low) = bit ? at : at + 1;
    for (; (low ^ high) >> 24 == 0; low <<= 8, high = high << 8 | 0xff) onSettled(low >> 24);
  }
};

/// Takes `body` through the model, row by row. `code` is given each bit that the bytes there have,
/// and its chance. It returns the true bit, and the bytes are replaced with the true ones.
template <typename Code>
void codeSegments(std::span<std::uint8_t> body, std::span<const chunk::Segment> segments,
                  Code code) {
  ArchiveModel model(body.size());
  const auto codeBit = [&](unsigned node, bool bit) {
    bit = code(bit, model.predict(node));
    model.update(bit);
    return bit;
  };
  for (const auto [columns, rows] : segments) {
    model.beginSegment(columns);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        std::uint8_t& byte = body[column * rows + row];
        const std::uint8_t above = model.beginByte(column);
        if (codeBit(0, byte == above)) {
          byte = above;
        } else {
          unsigned node = 1;
          for (int shift = 7; shift >= 0; --shift)
            node = 2 * node + (codeBit(node, (byte >> shift & 1) != 0) ? 1 : 0);
          byte = static_cast<std::uint8_t>(node);
        }
        model.endByte(byte);
      }
    }
    body = body.subspan(columns * rows);
  }
}

}  // namespace

std::optional<Buffer> archiveChunk(Bytes body, std::span<const chunk::Segment> segments) {
  if (body.size() > mostContentOf(body.size())) return std::nullopt;
  ScratchBytes out;
  out.append(chunk::archiveCodec);
  appendVarint(out, segments.size());
  for (const auto [columns, rows] : segments) {
    appendVarint(out, columns);
    appendVarint(out, rows);
  }
  Buffer content = toBuffer(body);
  Interval interval;
  codeSegments(content, segments, [&](bool bit, int chanceOfOne) {
    interval.narrow(bit, interval.middle(chanceOfOne),
                    [&](std::uint8_t byte) { out.append(byte); });
    return bit;
  });
  for (int shift = 24; shift >= 0; shift -= 8)
    out.append(static_cast<std::uint8_t>(interval.low >> shift));
  if (body.size() > mostContentOf(out.size())) return std::nullopt;
  return toBuffer(out.bytes());
}

Buffer unarchiveChunk(ByteCursor& in) {
  const std::size_t most = mostContentOf(in.left() + 1);
  std::vector<chunk::Segment> segments;
  std::size_t size = 0;
  for (std::size_t left = in.varint(in.left()); left > 0; --left) {
    const std::size_t columns = in.varint(chunk::longestRow);
    if (columns == 0) malformed("a segment of the chunk has no columns");
    const std::size_t rows = in.limited(
        (most - size) / columns, "an archived chunk: 256 times its size and 4 KiB, or 16 MiB");
    if (rows == 0) malformed("a segment of the chunk has no rows");
    segments.push_back({columns, rows});
    size += columns * rows;
  }
  Buffer body(size);
  Interval interval;
  std::uint32_t value = 0;
  const auto readByte = [&](std::uint8_t /*settled*/) { value = value << 8 | in.byte(); };
  for (int count = 0; count < 4; ++count) readByte(0);
  codeSegments(body, segments, [&](bool /*unknown*/, int chanceOfOne) {
    const std::uint32_t middle = interval.middle(chanceOfOne);
    const bool bit = value <= middle;
    interval.narrow(bit, middle, readByte);
    return bit;
  });
  if (in.left() != 0) malformed("the chunk has bytes left over");
  return body;
}

}  // namespace replay
