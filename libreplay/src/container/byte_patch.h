#pragma once

// A patch that turns one string of bytes into another, as formats/rply.md specifies it. Keyframes
// and history both use it.

#include "container/varint.h"

namespace replay {

/// Each edit starts with the number `keep * 4 + kind`: so many items are kept before it applies.
enum class EditKind : std::uint8_t { End, Change, Move, Insert };

inline void appendEdit(ScratchBytes& out, std::size_t keep, EditKind kind) {
  appendVarint(out, keep << 2 | static_cast<std::uint8_t>(kind));
}

/// Memory for finding the parts that have moved. A caller keeps it so that nothing is allocated.
using MoveSamples = std::vector<std::uint32_t>;

/// Writes edits while its caller says which parts of the two strings belong together. The caller
/// goes through `after` from its start. Bytes are compared only once the two strings shift against
/// each other, so a part that has not moved costs no more than its comparison.
class ByteEditWriter {
 public:
  ByteEditWriter(Bytes before, Bytes after, ScratchBytes& out)
      : before_(before), after_(after), out_(out) {}

  /// Says that the bytes from these two offsets on belong together.
  void pair(std::size_t offsetBefore, std::size_t offsetAfter) {
    if (!isPaired(offsetBefore, offsetAfter)) shift(offsetBefore, offsetAfter);
    paired_ = offsetAfter;
  }
  /// The same, for a caller that does not know where since the last pair the strings have shifted.
  /// Neither offset may go back.
  void alignAt(std::size_t offsetBefore, std::size_t offsetAfter) {
    if (!isPaired(offsetBefore, offsetAfter)) replaceUpTo(offsetBefore, offsetAfter);
    paired_ = offsetAfter;
  }
  /// Says that a part of `after` is new.
  void addNew(Bytes part);
  /// Pairs a part of `before` with one of `after`, and looks for what has moved inside them.
  void pairByContent(Bytes was, Bytes now, MoveSamples& samples);
  void finish();

 private:
  [[nodiscard]] bool isPaired(std::size_t offsetBefore, std::size_t offsetAfter) const {
    return offsetBefore - read_ == offsetAfter - written_;
  }
  void shift(std::size_t offsetBefore, std::size_t offsetAfter);
  void replaceUpTo(std::size_t offsetBefore, std::size_t offsetAfter);
  void compareUpTo(std::size_t offsetAfter);
  void compareStretch(std::size_t count);
  void insert(std::size_t count);
  void moveTo(std::size_t offset);

  Bytes before_;
  Bytes after_;
  ScratchBytes& out_;
  std::size_t read_ = 0;     // The next offset in before_.
  std::size_t written_ = 0;  // The next offset in after_.
  std::size_t paired_ = 0;   // The offset in after_ that was paired last.
  std::size_t keep_ = 0;
};

void writeByteEdits(Bytes before, Bytes after, ScratchBytes& out);
/// Throws Error (Corrupt) if the edits cannot give `size` bytes. Call it before allocating them.
void checkEditsReach(ByteCursor edits, std::size_t sizeBefore, std::size_t size);
/// Fills all of `after`. Throws Error (Corrupt).
void applyByteEdits(ByteCursor& edits, Bytes before, std::span<std::uint8_t> after);

/// A whole patch is the new size, followed by edits.
void writeBytePatch(Bytes before, Bytes after, ScratchBytes& out, MoveSamples& samples);
/// The size of the value that a whole patch gives. Throws Error (Corrupt or Limit).
std::size_t sizeAfterPatch(Bytes patch);
/// Changes `value` in place unless its bytes move, and then swaps it with `spare`. Throws Error
/// (Corrupt or Limit), and may leave `value` half changed.
void applyBytePatch(Bytes patch, Buffer& value, Buffer& spare);
void applyBytePatch(Bytes patch, Buffer& value);

}  // namespace replay
