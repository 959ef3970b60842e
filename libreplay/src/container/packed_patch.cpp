#include "container/packed_patch.h"

#include <bit>
#include <utility>

#include "container/byte_lanes.h"

namespace replay {
namespace {

using PartList = std::span<const PackedPart>;

struct DividedValue {
  [[nodiscard]] Bytes bytesOf(const PackedPart& part) const {
    return bytes.subspan(part.offset, part.end() - part.offset);
  }

  Bytes bytes;
  const PackedParts& parts;
};

/// Finds the old rows that new ones are like, in a list that has no ids. A *shift* is an old row's
/// position less the new row's.
class RowShifts {
 public:
  RowShifts(const DividedValue& before, PartList was, const DividedValue& after, PartList now)
      : before_(before), after_(after), was_(was), now_(now), credit_(std::ssize(now) + 64) {}

  /// The shift that makes the two lists end together.
  [[nodiscard]] std::ptrdiff_t atEnd() const { return std::ssize(was_) - std::ssize(now_); }

  /// The shift of the rows from `row` on. That is `expected`, unless another fits much better.
  std::ptrdiff_t at(std::ptrdiff_t row, std::ptrdiff_t expected) {
    const std::ptrdiff_t end = std::min(row + rowsCompared, std::ssize(now_));
    int best = 0;
    for (std::ptrdiff_t each = row; each < end; ++each) {
      const int differing = distance(each, expected);
      // One unchanged row settles it, unless its neighbour is just the same.
      if (differing == 0 && distance(each, expected + 1) != 0) return expected;
      best += differing;
    }
    const int goodEnough = best / 3;
    best -= best / 4;
    std::ptrdiff_t found = expected;
    const auto consider = [&](std::ptrdiff_t shift) {
      int sum = 0;
      for (std::ptrdiff_t each = row; each < end && sum < best; ++each)
        sum += distance(each, shift);
      if (sum >= best) return;
      best = sum;
      found = shift;
    };
    consider(atEnd());
    // A list in which every row changes would be searched in vain again and again.
    const std::ptrdiff_t reach = std::clamp<std::ptrdiff_t>(credit_ / 8, 2, 256);
    for (std::ptrdiff_t step = 1; step <= reach && best > goodEnough; ++step, credit_ -= 4) {
      consider(expected + step);
      consider(expected - step);
    }
    return found;
  }

  /// Roughly how many bytes differ between a new row and the old one at `shift`.
  [[nodiscard]] int distance(std::ptrdiff_t row, std::ptrdiff_t shift) const {
    constexpr std::size_t most = 4 * lanes::compared;
    if (row + shift < 0 || row + shift >= std::ssize(was_)) return most;
    const Bytes was = before_.bytesOf(was_[row + shift]);
    const Bytes now = after_.bytesOf(now_[row]);
    const std::size_t shared = std::min({was.size(), now.size(), most});
    int differing = was.size() != now.size() ? 4 : 0;
    const std::size_t readable = std::min(before_.bytes.size() - was_[row + shift].offset,
                                          after_.bytes.size() - now_[row].offset);
    for (std::size_t at = 0; at < shared; at += lanes::compared)
      differing +=
          std::popcount(lanes::differingBytes(&was[at], &now[at], shared - at, readable - at));
    return differing;
  }

 private:
  static constexpr std::ptrdiff_t rowsCompared = 4;

  const DividedValue& before_;
  const DividedValue& after_;
  PartList was_;
  PartList now_;
  std::ptrdiff_t credit_;  // How many more comparisons a wide search may take.
};

/// Tells the writer which parts belong together. A poor pairing only makes the patch longer.
struct PartPairer {
  /// In a part of this size that is not divided, it pays to look for bytes that have moved.
  static constexpr std::uint32_t longBytes = 1024;

  /// Pairs the first of each, and those after them that have kept their key and their small size.
  /// Returns how many that is.
  std::size_t pairRun(PartList was, PartList now) {
    const std::size_t most = std::min(was.size(), now.size());
    const std::uint32_t shift = was[0].offset - now[0].offset;
    std::size_t count = 0;
    while (count < most && was[count].key == now[count].key &&
           was[count].end() - now[count].end() == shift &&
           now[count].end() - now[count].offset < largePartBytes)
      ++count;
    count == 0 ? pair(was[0], now[0]) : edits.pair(was[0].offset, now[0].offset);
    return std::max<std::size_t>(count, 1);
  }

  void pair(const PackedPart& was, const PackedPart& now) {
    edits.pair(was.offset, now.offset);
    if (was.children == 0 || now.children == 0) {
      const Bytes bytes = after.bytesOf(now);
      return bytes.size() >= longBytes ? edits.pairByContent(before.bytesOf(was), bytes, samples)
                                       : pairEnds(was, now);
    }
    const PartList children = after.parts.childrenOf(now);
    const auto hasKey = [](const PackedPart& part) { return part.key != 0; };
    std::ranges::any_of(children, hasKey) ? pairByKey(before.parts.childrenOf(was), children)
                                          : pairByLikeness(before.parts.childrenOf(was), children);
  }

  /// Finds the place where a part has grown or shrunk. It pairs what follows with the old end.
  void pairEnds(const PackedPart& was, const PackedPart& now) {
    const Bytes old = before.bytesOf(was);
    const Bytes bytes = after.bytesOf(now);
    if (old.size() == bytes.size()) return;
    const std::size_t shared = std::min(old.size(), bytes.size());
    const Bytes oldEnd = old.last(shared);
    const Bytes newEnd = bytes.last(shared);
    std::size_t split = 0;
    for (std::ptrdiff_t index = 0, gain = 0, best = 0; index < std::ssize(oldEnd); ++index) {
      gain += int{old[index] == bytes[index]} - int{oldEnd[index] == newEnd[index]};
      if (gain < best) continue;
      best = gain;
      split = index + 1;
    }
    if (bytes.size() > shared) edits.addNew(bytes.subspan(split, bytes.size() - shared));
    if (split < shared) edits.pair(was.end() - (shared - split), now.end() - (shared - split));
  }

  void pairByKey(PartList was, PartList now) {
    std::size_t table = SIZE_MAX;  // Where this list's table starts in rowsByKey, once it has one.
    const PackedPart* const oldEnd = was.data() + was.size();
    const PackedPart* expected = was.data();
    for (PartList rest = now; !rest.empty();) {
      const PackedPart& row = rest.front();
      const PackedPart* found = expected;
      if (found == oldEnd || found->key != row.key)
        found = row.key != 0 ? find(was, expected, row.key, table) : nullptr;
      const std::size_t paired = found != nullptr ? pairRun({found, oldEnd}, rest) : 0;
      found != nullptr ? void(expected = found + paired) : edits.addNew(after.bytesOf(row));
      rest = rest.subspan(std::max<std::size_t>(paired, 1));
    }
    if (table != SIZE_MAX) rowsByKey.resize(table);
  }

  /// Looks among the next few rows, and then in a hash table of all of them. Null if none has
  /// `key`.
  const PackedPart* find(PartList was, const PackedPart* expected, std::uint32_t key,
                         std::size_t& table) {
    constexpr std::size_t few = 16;
    const PartList rest = was.subspan(was.size() <= few ? 0 : expected - was.data());
    for (const PackedPart& row : rest.first(std::min(few, rest.size()))) {
      if (row.key == key) return &row;
    }
    if (was.size() <= few) return nullptr;
    // Each slot has a row's position plus 1, or 0.
    const std::size_t slots = std::bit_ceil(2 * was.size());
    const auto slotOf = [&](std::uint32_t wanted) {
      std::size_t slot = std::uint64_t{wanted} * slots >> 32;
      while (rowsByKey[table + slot] != 0 && was[rowsByKey[table + slot] - 1].key != wanted)
        slot = (slot + 1) & (slots - 1);
      return table + slot;
    };
    if (table == SIZE_MAX) {
      table = rowsByKey.size();
      rowsByKey.resize(table + slots);
      for (std::uint32_t row = 0; row < was.size(); ++row)
        rowsByKey[slotOf(was[row].key)] = row + 1;
    }
    const std::uint32_t found = rowsByKey[slotOf(key)];
    return found != 0 ? &was[found - 1] : nullptr;
  }

  /// Finds the shift only now and then. In between, it changes at the first row that gains by it.
  void pairByLikeness(PartList was, PartList now) {
    constexpr std::ptrdiff_t stretch = 16;
    RowShifts finder(before, was, after, now);
    std::ptrdiff_t shift = finder.at(0, 0);
    for (std::ptrdiff_t row = 0; row < std::ssize(now);) {
      const std::ptrdiff_t end = std::min(row + stretch, std::ssize(now));
      const std::ptrdiff_t next = end < std::ssize(now) ? finder.at(end, shift) : finder.atEnd();
      while (row < end) {
        if (shift != next && finder.distance(row, next) < finder.distance(row, shift)) shift = next;
        const bool isOld = row + shift >= 0 && row + shift < std::ssize(was);
        if (!isOld) edits.addNew(after.bytesOf(now[row]));
        const PartList rows = now.subspan(row, shift == next ? end - row : 1);
        row += isOld ? static_cast<std::ptrdiff_t>(pairRun(was.subspan(row + shift), rows)) : 1;
      }
      shift = next;
    }
  }

  DividedValue before;
  DividedValue after;
  ByteEditWriter edits;
  std::vector<std::uint32_t>& rowsByKey;
  MoveSamples& samples;
};

}  // namespace

void PackedPatcher::write(Bytes before, Bytes after, ScratchBytes& out) {
  if (std::exchange(knowsBefore_, false)) {
    std::swap(before_, after_);
  } else {
    divider_.divide(before, before_);
  }
  divider_.divide(after, after_);
  knowsBefore_ = true;
  appendVarint(out, after.size());
  PartPairer pairer{{before, before_}, {after, after_}, {before, after, out}, rowsByKey_, samples_};
  pairer.pair(before_.root(), after_.root());
  pairer.edits.finish();
}

}  // namespace replay
