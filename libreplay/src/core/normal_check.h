#pragma once

#include <vector>

#include "core/wire.h"

namespace replay {

/// Tells cheaply that a payload is what the Normaliser would make of it, as most are. Every kind
/// takes the same steps, so a mix of kinds costs few mispredicted branches. It says no to whatever
/// has pointers to pointers.
class NormalCheck {
 public:
  NormalCheck() = default;
  explicit NormalCheck(const TypeTable& types);

  /// If so, it also sets `heldText`.
  bool passes(Bytes payload, bool& heldText) const {
    const std::size_t words = payload.size() / wire::wordBytes;
    if (payload.size() % wire::wordBytes != 0 || words <= rootWords_) return false;
    const std::size_t kind = loadLittle<std::uint16_t>(&payload[kindOffset_]) & kindMask_;
    if (kind >= kinds_.size()) return false;
    const std::uint64_t* unused = unusedBits_.data() + kind * rootWords_;
    std::uint64_t stray = wordAt(payload, 0) ^ rootPointer_;
    for (std::size_t word = 0; word < rootWords_; ++word) {
      stray |= wordAt(payload, word + 1) & unused[word];
    }
    heldText = false;
    return stray == 0 && kinds_[kind].isChecked && listsFollow(payload, kinds_[kind], heldText);
  }

 private:
  struct FlatList {
    std::size_t pointerWord;
    wire::ElementSize size;
    bool isText;
  };
  struct Kind {
    std::vector<FlatList> lists;
    bool isChecked = true;  // False if it has a union of its own.
  };

  static std::uint64_t wordAt(Bytes payload, std::size_t word) {
    return loadLittle<std::uint64_t>(&payload[word * wire::wordBytes]);
  }

  bool listsFollow(Bytes payload, const Kind& kind, bool& heldText) const {
    const std::size_t words = payload.size() / wire::wordBytes;
    std::size_t next = 1 + rootWords_;
    for (const FlatList& list : kind.lists) {
      const std::uint64_t pointer = wordAt(payload, list.pointerWord);
      if (pointer == 0) continue;
      const std::uint64_t count = pointer >> 35;
      const std::uint64_t bits = count * wire::bitsOf(list.size);
      const std::uint64_t expected = (next - list.pointerWord - 1) << 2 | 1 |
                                     static_cast<std::uint64_t>(list.size) << 32 | count << 35;
      // A text's terminator is zero like the padding after it.
      const std::uint64_t usedBits = bits - (list.isText ? 8 : 0);
      const std::size_t lastWord = next + wire::wordsFor(bits) - 1;
      if (pointer != expected || bits == 0 || lastWord >= words) return false;
      const std::uint64_t usedOfLast = usedBits - (lastWord - next) * 64;
      if (usedOfLast < 64 && wordAt(payload, lastWord) >> usedOfLast != 0) return false;
      heldText = heldText || list.isText;
      next = lastWord + 1;
    }
    return next == words;
  }

  void addKind(const TypeTable& types, const FieldType* member);
  void addField(const TypeTable& types, const FieldType& field);
  void use(std::uint64_t index, unsigned bits);

  std::size_t rootWords_ = 0;
  std::uint64_t rootPointer_ = 0;
  std::size_t kindOffset_ = 0;
  std::uint16_t kindMask_ = 0;  // Zero for a struct with no union.
  std::vector<Kind> kinds_;
  std::vector<std::uint64_t> unusedBits_;  // For each kind, a word for each of the root's.
};

}  // namespace replay
