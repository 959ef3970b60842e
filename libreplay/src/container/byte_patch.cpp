#include "container/byte_patch.h"

#include <bit>
#include <utility>

#include "container/byte_lanes.h"
#include "core/limits.h"

namespace replay {
namespace {

constexpr std::size_t wordBytes = 8;
/// The unit in which pairByContent() decides whether the data has moved.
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
  MoveFinder(Bytes before, Bytes after, MoveSamples& samples)
      : before_(before), after_(after), samples_(samples) {
    samples_.clear();
  }

  /// The offset in `before` that the block at `block` in `after` should be compared with. That is
  /// `expected`, unless most of the block differs there and another place fits much better.
  std::size_t placeOf(std::size_t block, std::size_t expected) {
    constexpr std::size_t half = blockBytes / wordBytes / 2;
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
  MoveSamples& samples_;  // Offsets in before_, by a hash of the bytes there.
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

/// The most bytes whose changes are collected before they are written.
constexpr std::size_t stretchBytes = 64 * lanes::compared;

/// Finds the runs of bytes that differ in a stretch. Which bytes those are cannot be predicted, so
/// it takes few branches on them.
class ChangedRuns {
 public:
  struct Run {
    std::uint32_t start;
    std::uint32_t end;
  };

  /// `readable` bytes of each string may be read, which are at least `count`.
  std::span<const Run> find(const std::uint8_t* was, const std::uint8_t* now, std::size_t count,
                            std::size_t readable) {
    std::size_t used = 0;
    std::uint32_t offset = 0;
    for (; offset + lanes::compared <= count; offset += lanes::compared) {
      const std::uint64_t mask = lanes::differingBytes(was + offset, now + offset);
      masks_[used] = mask;
      offsets_[used] = offset;
      used += mask != 0 ? 1 : 0;
    }
    masks_[used] =
        lanes::differingBytes(was + offset, now + offset, count - offset, readable - offset);
    offsets_[used] = offset;
    return runsOf(used + (masks_[used] != 0 ? 1 : 0));
  }

 private:
  /// So many equal bytes inside a change cost no more than a new edit would.
  static constexpr int longestGap = 2;

  std::span<const Run> runsOf(std::size_t maskCount) {
    constexpr std::uint64_t top = std::uint64_t{1} << 63;
    Run* const first = runs_.data();
    Run* next = first;
    int joinsUpTo = -1;
    for (std::size_t index = 0; index < maskCount; ++index) {
      const std::uint32_t offset = offsets_[index];
      std::uint64_t mask = masks_[index];
      mask |= (mask << 1 & (mask >> 1 | mask >> 2)) | (mask << 2 & mask >> 1);  // Fills the gaps.
      std::uint64_t starts = mask & ~(mask << 1);
      std::uint64_t lasts = mask & ~(mask >> 1);
      // The first run may go on from the last one before, which then only gets a new end.
      next->start = offset + std::countr_zero(starts | top);
      next -= static_cast<int>(next->start) <= joinsUpTo ? 1 : 0;
      (next++)->end = offset + 1 + std::countr_zero(lasts | top);
      starts &= starts - 1;
      lasts &= lasts - 1;
      do {
        *next = {offset + std::countr_zero(starts | top),
                 offset + 1 + std::countr_zero(lasts | top)};
        next += starts != 0 ? 1 : 0;
        starts &= starts - 1;
        lasts &= lasts - 1;
      } while (starts != 0);
      joinsUpTo = static_cast<int>(offset + std::bit_width(mask | 1)) + longestGap;
    }
    return {first, next};
  }

  std::array<std::uint64_t, stretchBytes / lanes::compared + 1> masks_;
  std::array<std::uint32_t, stretchBytes / lanes::compared + 1> offsets_;
  std::array<Run, stretchBytes / (longestGap + 2) + 2> runs_;
};

/// Writes one string from another and a patch's edits.
class ByteEditReader {
 public:
  ByteEditReader(Bytes before, std::span<std::uint8_t> after) : before_(before), after_(after) {}

  void apply(ByteCursor& edits) {
    while (true) {
      applyShortChanges(edits);
      const std::uint64_t edit = edits.varint(UINT64_MAX);
      if (edit == 0) break;
      const auto kind = static_cast<EditKind>(edit & 3);
      if (kind == EditKind::End) malformed("a patch ends wrongly");
      keep(edit >> 2);
      if (kind == EditKind::Change) {
        const Bytes differences = edits.take(edits.varint(after_.size()));
        std::uint8_t* to = keep(differences.size());
        for (const std::uint8_t difference : differences) *to++ += difference;
      } else {
        kind == EditKind::Move ? move(edits.varint(2 * before_.size()))
                               : insert(edits.take(edits.varint(after_.size() - written_)));
        copied_ = shiftedAt_ = written_;
      }
    }
    keep(after_.size() - written_);
  }

 private:
  /// Nearly all edits change a few bytes close to the edit before. This applies those.
  void applyShortChanges(ByteCursor& edits) {
    const Bytes rest = ByteCursor(edits).take(edits.left());
    std::uint8_t* const to = after_.data();
    const std::size_t copied = copied_;
    std::size_t used = 0;
    std::size_t written = written_;
    while (used + 3 + lanes::changed <= rest.size()) {
      const auto head = loadLittle<std::uint32_t>(&rest[used]);
      const std::uint32_t isLong = head >> 7 & 1;
      const std::uint32_t high = head >> 8 & 0xff * isLong;
      const std::uint32_t count = head >> (8 + 8 * isLong) & 0xff;
      const std::size_t start = written + (((head & 0x7f) | high << 7) >> 2);
      if (static_cast<EditKind>(head & 3) != EditKind::Change || high >= 0x80 ||
          count > lanes::changed || start + lanes::changed > copied)
        break;
      used += 2 + isLong;
      lanes::add(to + start, &rest[used], count);
      used += count;
      written = start + count;
    }
    edits.take(used);
    read_ += written - std::exchange(written_, written);
  }

  /// Returns the bytes that it has kept. It copies ahead, since one long copy costs less than many
  /// short ones.
  std::uint8_t* keep(std::size_t count) {
    const std::size_t most = std::min(before_.size() - read_, after_.size() - written_);
    if (count > most) malformed("a patch reaches outside its state");
    std::uint8_t* to = after_.data() + written_;
    const std::size_t done = copied_ - written_;
    if (to == before_.data() + read_) {
      copied_ = written_ + most;
    } else if (done < std::min(most, count + lanes::changed)) {
      const std::size_t ahead = std::min(written_ - shiftedAt_ + 64, 4 * stretchBytes);
      const std::size_t reach = std::min(most, count + ahead);
      std::copy(before_.data() + read_ + done, before_.data() + read_ + reach, to + done);
      copied_ = written_ + reach;
    }
    read_ += count;
    written_ += count;
    return to;
  }

  void move(std::uint64_t distance) {
    read_ = distance % 2 == 0 ? read_ + distance / 2 : read_ - (distance + 1) / 2;
    if (read_ > before_.size()) malformed("a patch reaches outside its state");
  }

  void insert(Bytes added) {
    std::ranges::copy(added, after_.data() + written_);
    written_ += added.size();
  }

  Bytes before_;
  std::span<std::uint8_t> after_;
  std::size_t read_ = 0;
  std::size_t written_ = 0;
  std::size_t shiftedAt_ = 0;  // What written_ was after the last move or insertion.
  std::size_t copied_ = 0;  // From written_ up to here, after_ holds the old bytes from read_ on.
};

}  // namespace

void ByteEditWriter::compareUpTo(std::size_t offsetAfter) {
  const std::size_t end = read_ + std::min(offsetAfter - written_, before_.size() - read_);
  while (read_ < end) compareStretch(std::min(stretchBytes, end - read_));
  insert(offsetAfter - written_);
}

void ByteEditWriter::compareStretch(std::size_t count) {
  const std::uint8_t* was = before_.data() + read_;
  const std::uint8_t* now = after_.data() + written_;
  const std::size_t readable = std::min(before_.size() - read_, after_.size() - written_);
  read_ += count;
  written_ += count;
  ChangedRuns finder;  // NOLINT(*-member-init): it writes before it reads.
  const auto runs = finder.find(was, now, count, readable);
  if (runs.empty()) return void(keep_ += count);

  // The head of an edit has at most 4 bytes, but for the first one's, which may keep far more.
  appendEdit(out_, keep_ + runs.front().start, EditKind::Change);
  std::uint8_t* to = out_.extend(count + 4 * runs.size() + lanes::changed);
  for (std::size_t index = 0;;) {
    const auto [start, end] = runs[index];
    to = storeShortVarint(to, end - start);
    if (end + lanes::changed <= readable) {
      std::size_t done = 0;
      do {
        lanes::subtract(now + start + done, was + start + done, to + done);
      } while ((done += lanes::changed) < end - start);
    } else {
      std::transform(now + start, now + end, was + start, to, std::minus<>());
    }
    to += end - start;
    if (++index == runs.size()) break;
    to = storeShortVarint(to, (runs[index].start - end) << 2 | std::uint32_t(EditKind::Change));
  }
  out_.shrinkTo(to - out_.data());
  keep_ = count - runs.back().end;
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

void ByteEditWriter::shift(std::size_t offsetBefore, std::size_t offsetAfter) {
  compareUpTo(offsetAfter);
  moveTo(offsetBefore);
}

void ByteEditWriter::replaceUpTo(std::size_t offsetBefore, std::size_t offsetAfter) {
  const std::size_t pairedBefore = read_ + (paired_ - written_);
  std::size_t shorter = std::min(offsetBefore - pairedBefore, offsetAfter - paired_);
  const std::size_t prefix =
      commonPrefix(before_.data() + pairedBefore, after_.data() + paired_, shorter);
  shorter -= prefix;
  std::size_t suffix = 0;
  while (suffix < shorter && before_[offsetBefore - suffix - 1] == after_[offsetAfter - suffix - 1])
    ++suffix;
  compareUpTo(paired_ + prefix);
  insert(offsetAfter - suffix - written_);
  moveTo(offsetBefore - suffix);
}

void ByteEditWriter::addNew(Bytes part) {
  compareUpTo(part.data() - after_.data());
  insert(part.size());
}

void ByteEditWriter::pairByContent(Bytes was, Bytes now, MoveSamples& samples) {
  const std::size_t startBefore = was.data() - before_.data();
  const std::size_t startAfter = now.data() - after_.data();
  pair(startBefore, startAfter);
  if (was.size() < 2 * blockBytes) return;
  MoveFinder finder(was, now, samples);
  for (std::size_t block = 0, place = 0; block + 2 * blockBytes <= now.size();
       block += blockBytes, place += blockBytes) {
    place = std::min(finder.placeOf(block, place), was.size());
    pair(startBefore + place, startAfter + block);
    // These bytes are still in the processor's cache.
    if (paired_ - written_ >= 4 * stretchBytes) compareUpTo(paired_);
  }
}

void ByteEditWriter::finish() {
  compareUpTo(after_.size());
  appendEdit(out_, 0, EditKind::End);
}

void writeByteEdits(Bytes before, Bytes after, ScratchBytes& out) {
  MoveSamples samples;
  ByteEditWriter writer(before, after, out);
  writer.pairByContent(before, after, samples);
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
  ByteEditReader(before, after).apply(edits);
}

void writeBytePatch(Bytes before, Bytes after, ScratchBytes& out, MoveSamples& samples) {
  appendVarint(out, after.size());
  ByteEditWriter writer(before, after, out);
  writer.pairByContent(before, after, samples);
  writer.finish();
}

std::size_t sizeAfterPatch(Bytes patch) {
  return ByteCursor(patch).limited(limits::blockBytes, "256 MiB for a state");
}

void applyBytePatch(Bytes patch, Buffer& value, Buffer& spare) {
  const std::size_t size = sizeAfterPatch(patch);
  ByteCursor edits(patch);
  edits.varint(size);
  // If much has changed, copying the value into a spare costs less than reading the edits twice.
  const bool copiesCheaply = spare.capacity() >= size && patch.size() > size / 64;
  if (size == value.size() && !copiesCheaply && keepsOffsets(edits)) {
    applyByteEdits(edits, value, value);
  } else {
    if (size > limits::expansionOf(value.size() + patch.size()))
      malformed("a patch expands too far");
    if (size > 2 * value.size()) checkEditsReach(edits, value.size(), size);
    spare.resize(size);
    applyByteEdits(edits, value, spare);
    value.swap(spare);
  }
  if (edits.left() != 0) malformed("more data follows a patch");
}

void applyBytePatch(Bytes patch, Buffer& value) {
  Buffer spare;
  applyBytePatch(patch, value, spare);
}

}  // namespace replay
