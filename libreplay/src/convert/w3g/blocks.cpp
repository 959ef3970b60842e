#include "convert/w3g/blocks.h"

#include <fmt/format.h>

#include <algorithm>

#include "convert/byte_reader.h"
#include "convert/exporter.h"
#include "convert/text_lines.h"

namespace replay::w3g {
namespace {

using namespace std::string_view_literals;

constexpr auto signature = "Warcraft III recorded game\x1a\0"sv;
constexpr auto netEaseSignature = "GRBN"sv;
constexpr std::size_t shortHeaderBytes = 0x40;
constexpr std::size_t longHeaderBytes = 0x44;
constexpr std::size_t longestBlock = limits::mebibyte;

[[noreturn]] void damaged(std::uint64_t offset, std::string_view problem) {
  throw Error(ErrorCode::Corrupt, fmt::format("byte {}: {}; get another copy", offset, problem));
}

std::uint16_t checkOf(Bytes bytes) {
  const std::uint32_t crc = crc32Of(bytes);
  return crc ^ crc >> 16;
}

/// Both a header's CRC and a block's checks are its last four bytes, and count as zero.
Buffer withChecksZeroed(Bytes header) {
  Buffer zeroed = toBuffer(header.first(header.size() - 4));
  zeroed.resize(header.size());
  return zeroed;
}

std::size_t sizeWidth(const Version& version) { return version.hasWideBlocks() ? 4 : 2; }

/// Only the compressor knows its level and memory; the stream tells the rest.
DeflateSettings settingsOf(Bytes packed, Bytes plain, bool finished) {
  const int windowBits = std::max((packed[0] >> 4) + 8, 9);
  for (const int memoryLevel : {8, 9}) {
    for (const int level : {1, 6, 9, 2, 3, 4, 5, 7, 8, 0}) {
      const DeflateSettings settings{level, windowBits, memoryLevel, finished};
      if (std::ranges::equal(deflated(plain, settings), packed)) return settings;
    }
  }
  return {};
}

}  // namespace

bool hasSignature(BufferedInput& input) {
  const std::string_view start = asText(input.peek(signature.size()));
  return start == signature || start.starts_with(netEaseSignature);
}

Buffer takePrefix(BufferedInput& input) {
  if (signature.starts_with(asText(input.peek(signature.size())))) return {};
  const std::string_view start = asText(input.peek(limits::mebibyte));
  const std::size_t found = start.find(signature);
  if (found != std::string_view::npos) return toBuffer(input.take(found));
  throw Error(ErrorCode::Unsupported,
              "it has no Warcraft III header; check that it is a whole replay of that game");
}

FileHeader takeFileHeader(BufferedInput& input) {
  const std::uint64_t offset = input.offset();
  ByteReader in(input.peek(longHeaderBytes));
  in.take(signature.size());
  const std::size_t size = in.u32();
  in.u32();
  const std::uint32_t layout = in.u32();
  FileHeader header{.payloadBytes = in.u32(), .blocks = in.u32()};
  const Bytes product = in.take(layout == 0 ? 2 : 4);
  if (layout != 0) header.product.assign(product.rbegin(), product.rend());
  header.version.number = in.number(layout == 0 ? 2 : 4);
  header.version.build = in.u16();
  header.flags = in.u16();
  header.durationMs = in.u32();
  const std::uint32_t crc = in.u32();
  if (in.overran()) {
    throw Error(ErrorCode::Incomplete, "it ends inside the file's header; get a whole copy");
  }
  if (layout > 1 || size != in.offset()) {
    throw Error(ErrorCode::Unsupported,
                fmt::format("byte {}: a header of layout {} and {} bytes is not known; if the file "
                            "is not damaged, upgrade replay",
                            offset, layout, size));
  }
  if (crc32Of(withChecksZeroed(input.take(size))) != crc) {
    damaged(offset, "the header does not match its checksum");
  }
  return header;
}

Buffer fileHeaderBytes(const FileHeader& header, std::uint64_t packedBytes) {
  const bool isShort = header.product.empty();
  const std::size_t size = isShort ? shortHeaderBytes : longHeaderBytes;
  if (size + packedBytes > UINT32_MAX) cannotHold("w3g", "over 4 GiB", "cut the replay");
  Buffer out = toBuffer(asBytes(signature));
  appendNumber(out, size, 4);
  appendNumber(out, size + packedBytes, 4);
  appendNumber(out, isShort ? 0 : 1, 4);
  appendNumber(out, header.payloadBytes, 4);
  appendNumber(out, header.blocks, 4);
  if (isShort) appendNumber(out, 0, 2);
  out.insert(out.end(), header.product.rbegin(), header.product.rend());
  appendNumber(out, header.version.number, isShort ? 2 : 4);
  appendNumber(out, header.version.build, 2);
  appendNumber(out, header.flags, 2);
  appendNumber(out, header.durationMs, 4);
  out.resize(size);
  storeLittle(&out[size - 4], crc32Of(out));
  return out;
}

Packing Packing::fromText(std::string_view text) {
  const auto next = [&] { return parseDecimal<int>(takeWord(text)).value_or(-1); };
  const Packing packing{{next(), next(), next(), next() == 1}, static_cast<std::uint32_t>(next())};
  if (packing.blockBytes == 0 || packing.blockBytes > longestBlock) {
    throw Error(ErrorCode::BadInput, "the stored block size is wrong; remove its attachment");
  }
  return packing;
}

std::string Packing::toText() const {
  return fmt::format("{} {} {} {:d} {}", deflate.level, deflate.windowBits, deflate.memoryLevel,
                     deflate.finish, blockBytes);
}

Buffer packBlock(Bytes plain, const Packing& packing, const Version& version) {
  const Buffer packed = deflated(plain, packing.deflate);
  if (!version.hasWideBlocks() && std::max(packed.size(), plain.size()) > UINT16_MAX) {
    cannotHold("w3g", "a block of over 64 KiB before 1.32", "remove the packing attachment");
  }
  Buffer out;
  appendNumber(out, packed.size(), sizeWidth(version));
  appendNumber(out, plain.size(), sizeWidth(version));
  appendNumber(out, 0, 4);
  storeLittle(&out[out.size() - 4], checkOf(out));
  storeLittle(&out[out.size() - 2], checkOf(packed));
  appendBytes(out, packed);
  return out;
}

PayloadInput::PayloadInput(BufferedInput& file, const FileHeader& header)
    : file_(file),
      version_(header.version),
      payloadLeft_(header.payloadBytes),
      blocksLeft_(header.blocks) {
  // A writer fills in the sizes last, so one that crashed leaves none.
  if (header.blocks == 0) payloadLeft_ = blocksLeft_ = UINT32_MAX;
}

std::size_t PayloadInput::read(std::span<std::uint8_t> buffer) try {
  if (damage_) throw Error(*damage_);
  while (unread_.empty()) {
    if (payloadLeft_ == 0 || !loadBlock()) return 0;
  }
  const auto count = std::min<std::uint64_t>({buffer.size(), unread_.size(), payloadLeft_});
  std::copy_n(unread_.begin(), count, buffer.begin());
  unread_ = unread_.subspan(count);
  payloadLeft_ -= count;
  return count;
} catch (const Error& error) {
  damage_ = error;
  throw;
}

std::optional<Buffer> PayloadInput::takePadding() {
  Buffer padding = toBuffer(unread_);
  while (blocksLeft_ > 0 && loadBlock()) {
    if (padding.size() > longestBlock) damaged(file_.offset(), "blocks go on after the payload");
    appendBytes(padding, unread_);
  }
  const bool usual = padding.size() < packing_.blockBytes && block_.size() == packing_.blockBytes &&
                     std::ranges::all_of(padding, [](std::uint8_t byte) { return byte == 0; });
  return usual ? std::nullopt : std::optional(std::move(padding));
}

bool PayloadInput::stopShort() {
  cutOff_ = true;
  blocksLeft_ = 0;
  return false;
}

bool PayloadInput::loadBlock() {
  if (blocksLeft_ == 0) return stopShort();
  --blocksLeft_;
  const std::uint64_t offset = file_.offset();
  const Bytes header = file_.take(2 * sizeWidth(version_) + 4);
  ByteReader in(header);
  const std::size_t packedBytes = in.number(sizeWidth(version_));
  const std::size_t plainBytes = in.number(sizeWidth(version_));
  const std::uint16_t headerCheck = in.u16();
  const std::uint16_t dataCheck = in.u16();
  if (in.overran()) return stopShort();
  if (checkOf(withChecksZeroed(header)) != headerCheck || plainBytes == 0 ||
      std::max(packedBytes, plainBytes) > longestBlock) {
    damaged(offset, "a block's header is damaged");
  }

  const Bytes packed = file_.take(packedBytes);
  const bool whole = packed.size() == packedBytes;
  const bool first = block_.empty();
  block_.resize(plainBytes);
  inflater_.restart();
  const Inflater::Result result = inflater_.inflate(packed, block_);
  if (result.damaged || (whole && (checkOf(packed) != dataCheck || result.produced < plainBytes))) {
    damaged(offset, "a block's data is damaged");
  }
  unread_ = Bytes(block_).first(result.produced);
  if (!whole) stopShort();
  if (whole && first) {
    packing_ = {settingsOf(packed, block_, result.finished),
                static_cast<std::uint32_t>(plainBytes)};
  }
  return true;
}

}  // namespace replay::w3g
