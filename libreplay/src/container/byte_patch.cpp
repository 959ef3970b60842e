#include "container/byte_patch.h"

#include <bit>
#include <utility>

#include "core/endian.h"
#include "core/limits.h"

namespace replay {
namespace {

constexpr std::size_t wordBytes = 8;
/// The unit in which coverRest() decides whether the data has moved.
constexpr std::size_t blockBytes = 256;

std::uint64_t wordAt(Bytes bytes, std::size_t offset) {
  return loadLittle<std::uint64_t>(&bytes[offset]);
}

std::size_t commonPrefix(const std::uint8_t* a, const std::uint8_t* b, std::size_t count) {
  std::size_t same = 0;
  for (; same + wordBytes <= count; same += wordBytes) {
    const auto bits = loadLittle<std::uint64_t>(a + same) ^ loadLittle<std::uint64_t>(b + same);
    if (bits != 0) return same + std::countr_zero(bits) / 8;
  }
  while (same < count && a[same] == b[same]) ++same;
  return same;
}

/// Finds where a block of new data was in the old data.
class MoveFinder {
 public:
  MoveFinder(Bytes before, Bytes after) : before_(before), after_(after) {}

  /// The offset in `before` that the block at `block` in `after` should be compared with. That is
  /// `expected`, unless most of the block differs there and another place fits much better.
  std::size_t placeOf(std::size_t block, std::size_t expected) {
    constexpr std::size_t half = blockBytes / wordBytes / 2;
    if (block + 2 * blockBytes > after_.size() || before_.size() < 2 * blockBytes) return expected;
    const std::size_t differing = differingWords(block, expected);
    if (differing <= half || block < nextSearch_) return expected;
    if (samples_.empty()) takeSamples();
    for (std::size_t offset = 0; offset < blockBytes; ++offset) {
      const std::size_t found = samples_[slotOf(after_, block + offset)];
      if (found >= offset && differingWords(block, found - offset) < differing / 2) {
        pause_ = 0;
        return found - offset;
      }
    }
    // In data that is all new, searching at every block would cost more than all else.
    pause_ = std::min(2 * pause_ + blockBytes, 64 * blockBytes);
    nextSearch_ = block + pause_;
    return expected;
  }

 private:
  static constexpr std::size_t sampleInterval = 64;

  [[nodiscard]] std::size_t differingWords(std::size_t block, std::size_t place) const {
    if (place + blockBytes > before_.size()) return blockBytes / wordBytes;
    std::size_t count = 0;
    for (std::size_t offset = 0; offset < blockBytes; offset += wordBytes) {
      count += wordAt(after_, block + offset) != wordAt(before_, place + offset) ? 1 : 0;
    }
    return count;
  }

  [[nodiscard]] std::size_t slotOf(Bytes bytes, std::size_t offset) const {
    std::uint64_t hash = 0;
    for (std::size_t word = 0; word < 4; ++word) {
      hash = (std::rotl(hash, 29) ^ wordAt(bytes, offset + word * wordBytes)) * 0x9e3779b97f4a7c15;
    }
    return (hash >> 32) * samples_.size() >> 32;
  }

  void takeSamples() {
    samples_.resize(2 * before_.size() / sampleInterval);
    for (std::size_t offset = 0; offset + sampleInterval <= before_.size();
         offset += sampleInterval) {
      samples_[slotOf(before_, offset)] = offset;
    }
  }

  Bytes before_;
  Bytes after_;
  std::vector<std::uint32_t> samples_;  // Offsets in before_, by a hash of the bytes there.
  std::size_t nextSearch_ = 0;
  std::size_t pause_ = 0;
};

/// Whether every byte stays at its offset, so that the edits can be applied in place.
bool keepsOffsets(ByteCursor edits) {
  while (true) {
    const auto kind = static_cast<EditKind>(edits.varint(UINT64_MAX) & 3);
    if (kind != EditKind::Change) return kind == EditKind::End;
    edits.take(edits.varint(limits::blockBytes));
  }
}

}  // namespace

void ByteEditWriter::compare(std::size_t count) {
  // A few equal bytes inside a change cost less than a new edit would.
  constexpr std::size_t shortestGap = 3;
  const std::size_t shared = std::min(count, before_.size() - read_);
  const std::uint8_t* was = before_.data() + read_;
  const std::uint8_t* now = after_.data() + written_;
  for (std::size_t start = 0; start < shared;) {
    const std::size_t same = commonPrefix(was + start, now + start, shared - start);
    keep_ += same;
    start += same;
    if (start == shared) break;
    std::size_t end = start + 1;
    for (std::size_t next = end; next < shared && next < end + shortestGap; ++next) {
      if (was[next] != now[next]) end = next + 1;
    }
    appendEdit(out_, std::exchange(keep_, 0), EditKind::Change);
    appendVarint(out_, end - start);
    for (std::uint8_t* to = out_.extend(end - start); start < end; ++start)
      *to++ = now[start] - was[start];
  }
  read_ += shared;
  written_ += shared;
  insert(count - shared);
}

void ByteEditWriter::insert(std::size_t count) {
  if (count == 0) return;
  appendEdit(out_, std::exchange(keep_, 0), EditKind::Insert);
  appendVarint(out_, count);
  out_.append(after_.subspan(written_, count));
  written_ += count;
}

void ByteEditWriter::moveTo(std::size_t offset) {
  if (offset == read_) return;
  appendEdit(out_, std::exchange(keep_, 0), EditKind::Move);
  appendVarint(out_, offset > read_ ? 2 * (offset - read_) : 2 * (read_ - offset) - 1);
  read_ = offset;
}

void ByteEditWriter::alignAt(std::size_t offsetBefore, std::size_t offsetAfter) {
  if (offsetBefore - read_ != offsetAfter - written_) {
    const auto shorter = [&] { return std::min(offsetBefore - read_, offsetAfter - written_); };
    compare(commonPrefix(before_.data() + read_, after_.data() + written_, shorter()));
    std::size_t suffix = 0;
    while (suffix < shorter() &&
           before_[offsetBefore - suffix - 1] == after_[offsetAfter - suffix - 1])
      ++suffix;
    insert(offsetAfter - suffix - written_);
    moveTo(offsetBefore - suffix);
  }
  compare(offsetAfter - written_);
}

void ByteEditWriter::coverRest() {
  MoveFinder finder(before_, after_);
  while (written_ < after_.size()) {
    moveTo(finder.placeOf(written_, read_));
    compare(std::min(blockBytes, after_.size() - written_));
  }
}

void writeByteEdits(Bytes before, Bytes after, ScratchBytes& out) {
  ByteEditWriter writer(before, after, out);
  writer.coverRest();
  writer.finish();
}

void checkEditsReach(ByteCursor edits, std::size_t sizeBefore, std::size_t size) {
  for (std::size_t most = sizeBefore; most < size;) {
    const std::uint64_t edit = edits.varint(UINT64_MAX);
    if (edit == 0 || edit >> 2 > sizeBefore) malformed("a patch reaches outside its state");
    const std::uint64_t count = edits.varint(UINT64_MAX);
    const bool hasBytes = static_cast<EditKind>(edit & 3) != EditKind::Move;
    most += (edit >> 2) + (hasBytes ? edits.take(count).size() : 0);
  }
}

void applyByteEdits(ByteCursor& edits, Bytes before, std::span<std::uint8_t> after) {
  std::size_t read = 0;
  std::size_t written = 0;
  const auto copy = [&](std::size_t count) {
    if (count > before.size() - read || count > after.size() - written)
      malformed("a patch reaches outside its state");
    std::uint8_t* to = after.data() + written;
    if (to != before.data() + read) std::copy_n(before.data() + read, count, to);
    read += count;
    written += count;
    return to;
  };
  while (const std::uint64_t edit = edits.varint(UINT64_MAX)) {
    const auto kind = static_cast<EditKind>(edit & 3);
    if (kind == EditKind::End) malformed("a patch ends wrongly");
    copy(edit >> 2);
    if (kind == EditKind::Change) {
      const Bytes differences = edits.take(edits.varint(after.size()));
      std::uint8_t* to = copy(differences.size());
      for (const std::uint8_t difference : differences) *to++ += difference;
    } else if (kind == EditKind::Move) {
      const std::uint64_t distance = edits.varint(2 * before.size());
      read = distance % 2 == 0 ? read + distance / 2 : read - (distance + 1) / 2;
      if (read > before.size()) malformed("a patch reaches outside its state");
    } else {
      const Bytes added = edits.take(edits.varint(after.size() - written));
      std::ranges::copy(added, after.data() + written);
      written += added.size();
    }
  }
  copy(after.size() - written);
}

void writeBytePatch(Bytes before, Bytes after, ScratchBytes& out) {
  appendVarint(out, after.size());
  writeByteEdits(before, after, out);
}

void applyBytePatch(Bytes patch, Buffer& value) {
  ByteCursor edits(patch);
  const std::size_t size = edits.limited(limits::blockBytes, "256 MiB for a state");
  if (size == value.size() && keepsOffsets(edits)) {
    applyByteEdits(edits, value, value);
  } else {
    if (size > limits::expansionOf(value.size() + patch.size()))
      malformed("a patch expands too far");
    checkEditsReach(edits, value.size(), size);
    Buffer changed(size);
    applyByteEdits(edits, value, changed);
    value = std::move(changed);
  }
  if (edits.left() != 0) malformed("more data follows a patch");
}

}  // namespace replay
