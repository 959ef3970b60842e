#include "container/block.h"

#include <xxhash.h>

#include <algorithm>

#include "core/endian.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::size_t checkedFrameBytes = Frame::bytes - sizeof(std::uint32_t);

std::uint32_t frameChecksum(const std::uint8_t* frame, std::uint64_t seed) {
  return static_cast<std::uint32_t>(checksumOf({frame, checkedFrameBytes}, seed));
}

}  // namespace

std::array<std::uint8_t, preambleBytes> currentPreamble(std::uint16_t minor) {
  std::array<std::uint8_t, preambleBytes> preamble{};
  std::ranges::copy(fileMagic, preamble.begin());
  storeLittle(&preamble[8], majorVersion);
  storeLittle(&preamble[10], minor);
  return preamble;
}

void Frame::store(std::uint8_t* out, std::uint64_t seed) const {
  std::ranges::copy(sync, out);
  storeLittle(out + 4, type);
  storeLittle(out + 6, flags);
  storeLittle(out + 8, length);
  storeLittle(out + 12, sequence);
  storeLittle(out + 16, bodyChecksum);
  storeLittle(out + checkedFrameBytes, frameChecksum(out, seed));
}

std::optional<Frame> Frame::load(const std::uint8_t* in, std::uint64_t seed) {
  if (!std::equal(sync.begin(), sync.end(), in) ||
      loadLittle<std::uint32_t>(in + checkedFrameBytes) != frameChecksum(in, seed)) {
    return std::nullopt;
  }
  return Frame{loadLittle<BlockType>(in + 4), loadLittle<std::uint16_t>(in + 6),
               loadLittle<std::uint32_t>(in + 8), loadLittle<std::uint32_t>(in + 12),
               loadLittle<std::uint64_t>(in + 16)};
}

Buffer EndBody::store() const {
  Buffer body(bytes);
  storeLittle(body.data(), ticks);
  storeLittle(body.data() + 8, index.offset);
  storeLittle(body.data() + 16, index.sequence);
  return body;
}

EndBody EndBody::load(Bytes body) {
  if (body.size() != bytes) malformed("the end block has the wrong size");
  return {
      loadLittle<std::int64_t>(body.data()),
      {loadLittle<std::uint64_t>(body.data() + 8), loadLittle<std::uint32_t>(body.data() + 16)}};
}

std::uint64_t checksumOf(Bytes bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void malformed(std::string_view problem) { throw Error(ErrorCode::Corrupt, std::string(problem)); }

}  // namespace replay
