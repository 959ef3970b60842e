#include "trace/locate_image.h"

#include <algorithm>

#include "core/endian.h"

namespace replay {

struct MemoryImage::Layout {
  static constexpr std::size_t mostBlocks = 1 << 18;
  static constexpr std::size_t mostBytes = 1 << 30;

  std::size_t count;
  Block blocks[mostBlocks];
  std::uint8_t bytes[mostBytes];
};

MemoryImage::MemoryImage()
    : memory_(sizeof(Layout)), layout_(static_cast<Layout*>(memory_.start())) {}

void MemoryImage::clear() { layout_->count = 0; }

void MemoryImage::take(const void* frame) {
  clear();
  // A larger range is only reserved, such as a sanitizer's, and listing its pages would take long.
  constexpr std::uint64_t largestRange = std::uint64_t{64} << 30;
  std::size_t count = 0;
  std::size_t used = 0;
  for (const os::MemoryRange range : os::writableMemory(frame)) {
    if (range.end - range.start > largestRange) continue;
    for (const os::MemoryRange part : os::residentPartsOf(range)) {
      const std::uintptr_t start = part.start / wordBytes * wordBytes;
      const std::size_t size = std::min(part.end - start, Layout::mostBytes - used);
      if (size == 0 || count == Layout::mostBlocks) break;
      for (std::size_t offset = 0; offset < size; offset += wordBytes)
        storeLittle(layout_->bytes + used + offset, os::readBits(start + offset, wordBytes));
      layout_->blocks[count++] = {start, size, used};
      used += size;
    }
  }
  layout_->count = count;
}

std::span<const MemoryImage::Block> MemoryImage::blocks() const {
  return {layout_->blocks, layout_->count};
}

Bytes MemoryImage::bytesOf(const Block& block) const {
  return {layout_->bytes + block.offset, block.size};
}

Bytes MemoryImage::bytesAt(std::uintptr_t address, std::size_t size) const {
  const std::span<const Block> all = blocks();
  const auto next = std::ranges::upper_bound(all, address, {}, &Block::start);
  if (next == all.begin()) return {};
  const Block& block = *std::prev(next);
  if (address - block.start + size > block.size) return {};
  return bytesOf(block).subspan(address - block.start, size);
}

std::uint64_t MemoryImage::bitsAt(std::uintptr_t address, std::size_t size) const {
  std::uint64_t bits = 0;
  std::ranges::copy(bytesAt(address, size), reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

std::vector<MemoryImage::Block> MemoryImage::blocksIn(
    std::span<const os::MemoryRange> ranges) const {
  std::vector<Block> parts;
  for (const Block& block : blocks()) {
    const std::uintptr_t end = block.start + block.size;
    for (auto range = std::ranges::upper_bound(ranges, block.start, {}, &os::MemoryRange::end);
         range != ranges.end() && range->start < end; ++range) {
      const std::uintptr_t start = std::max(range->start, block.start);
      parts.push_back(
          {start, std::min(range->end, end) - start, block.offset + start - block.start});
    }
  }
  return parts;
}

std::vector<std::uintptr_t> MemoryImage::wordsThatDiffer(std::span<const Block> blocks,
                                                         const MemoryImage& other) const {
  constexpr std::size_t pieceBytes = 4096;
  std::vector<std::uintptr_t> words;
  for (const Block& block : blocks) {
    for (std::uintptr_t piece = block.start; piece < block.start + block.size;) {
      const std::size_t size = pieceBytes - piece % pieceBytes;
      const Bytes own = bytesAt(piece, size);
      const Bytes others = other.bytesAt(piece, size);
      if (asText(own) != asText(others)) {
        for (std::size_t offset = 0; offset < own.size(); offset += wordBytes) {
          const auto word = others.empty() ? 0 : loadLittle<std::uint64_t>(&others[offset]);
          if (loadLittle<std::uint64_t>(&own[offset]) != word) words.push_back(piece + offset);
        }
      }
      piece += size;
    }
  }
  return words;
}

}  // namespace replay
