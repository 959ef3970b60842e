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

/// Writes edits while its caller says which parts of the two strings belong together.
class ByteEditWriter {
 public:
  ByteEditWriter(Bytes before, Bytes after, ScratchBytes& out)
      : before_(before), after_(after), out_(out) {}

  /// Covers both strings up to these two offsets, which belong together. Neither may go back.
  void alignAt(std::size_t offsetBefore, std::size_t offsetAfter);
  /// Covers the rest of `after`, looking for parts that have moved.
  void coverRest();
  void finish() { appendEdit(out_, 0, EditKind::End); }

 private:
  void compare(std::size_t count);
  void insert(std::size_t count);
  void moveTo(std::size_t offset);

  Bytes before_;
  Bytes after_;
  ScratchBytes& out_;
  std::size_t read_ = 0;     // The next offset in before_.
  std::size_t written_ = 0;  // The next offset in after_.
  std::size_t keep_ = 0;
};

void writeByteEdits(Bytes before, Bytes after, ScratchBytes& out);
/// Throws Error (Corrupt) if the edits cannot give `size` bytes. Call it before allocating them.
void checkEditsReach(ByteCursor edits, std::size_t sizeBefore, std::size_t size);
/// Fills all of `after`. Throws Error (Corrupt).
void applyByteEdits(ByteCursor& edits, Bytes before, std::span<std::uint8_t> after);

/// A whole patch is the new size, followed by edits.
void writeBytePatch(Bytes before, Bytes after, ScratchBytes& out);
/// Throws Error (Corrupt or Limit), and may leave `value` half changed.
void applyBytePatch(Bytes patch, Buffer& value);

}  // namespace replay
