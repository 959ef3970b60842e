#pragma once

#include <algorithm>
#include <vector>

#include "core/wire.h"

namespace replay {

/// The parts of a struct that are in use, with a plan of its own for each member of a union.
struct StructPlan {
  struct DataWord {
    std::uint32_t index;
    std::uint64_t mask;
  };
  struct PointerSlot {
    std::uint32_t index;
    ValueType type;
  };
  struct Union {
    std::uint32_t discriminantOffset;
    std::vector<StructPlan> members;
  };

  /// The union of `type` itself comes after those of its groups.
  void addFields(const TypeTable& types, const StructType& type);
  void addField(const TypeTable& types, const FieldType& field);
  void keep(std::uint64_t index, unsigned bits);

  std::vector<DataWord> data;
  std::vector<PointerSlot> pointers;
  std::vector<Union> unions;
};

/// A plan for each struct.
std::vector<StructPlan> plansOf(const TypeTable& types);

/// Tells cheaply that a payload is what the Normaliser would make of it, as most are. Every kind
/// takes the same steps, so a mix of kinds costs few mispredicted branches. It follows the pointer
/// to a kind's own struct, and says no to any other pointer to a struct or to pointers.
class NormalCheck {
 public:
  NormalCheck() = default;
  NormalCheck(const TypeTable& types, std::span<const StructPlan> plans);

  /// Sets `heldText` for a payload that passes.
  bool passes(Bytes payload, bool& heldText) const {
    const std::size_t words = payload.size() / wire::wordBytes;
    if (payload.size() % wire::wordBytes != 0 || words <= rootWords_) return false;
    const std::size_t kind = loadLittle<std::uint16_t>(&payload[kindOffset_]) & kindMask_;
    if (kind >= kinds_.size()) return false;
    const Kind& found = kinds_[kind];
    if (words < found.fixedWords) return false;
    std::uint64_t stray = 0;
    for (const FixedBits& each : found.fixedBits)
      stray |= (wordAt(payload, each.word) ^ each.value) & each.mask;
    heldText = false;
    if (stray != 0 || !found.isChecked) return false;
    // The first list is taken without a branch, even by a kind that has none.
    std::size_t next = found.fixedWords;
    stray = faultsOf(payload, found.firstList, next, heldText);
    for (const FlatList& list : found.moreLists) stray |= faultsOf(payload, list, next, heldText);
    return (stray | (next ^ words)) == 0;
  }

 private:
  struct FlatList {
    std::uint32_t pointerWord = 0;  // 0 stands for no list.
    wire::ElementSize size{};
    bool isText = false;
  };
  /// The bits of a word that are the same in every normal payload of a kind.
  struct FixedBits {
    std::uint64_t mask = 0;
    std::uint64_t value = 0;
    std::size_t word = 0;
  };
  struct Kind {
    std::size_t fixedWords = 0;  // Those before the first list.
    std::vector<FixedBits> fixedBits;
    FlatList firstList;
    std::vector<FlatList> moreLists;
    bool isChecked = true;  // False if it has a union of its own.
  };

  static std::uint64_t wordAt(Bytes payload, std::size_t word) {
    return loadLittle<std::uint64_t>(&payload[word * wire::wordBytes]);
  }

  /// Returns zero if the list is null, or starts at word `next` and has clean padding. Moves `next`
  /// past the list.
  static std::uint64_t faultsOf(Bytes payload, const FlatList& list, std::size_t& next,
                                bool& heldText) {
    const auto maskIf = [](bool condition) { return 0 - static_cast<std::uint64_t>(condition); };
    const std::uint64_t pointer = wordAt(payload, list.pointerWord) & maskIf(list.pointerWord != 0);
    const std::uint64_t isThere = maskIf(pointer != 0);
    const std::uint64_t count = pointer >> 35;
    const std::uint64_t bits = count * wire::bitsOf(list.size);
    const std::uint64_t expected = (next - list.pointerWord - 1) << 2 | 1 |
                                   static_cast<std::uint64_t>(list.size) << 32 | count << 35;
    next += wire::wordsFor(bits);
    const std::uint64_t last =
        wordAt(payload, std::min(next, payload.size() / wire::wordBytes) - 1);
    // A text's terminator is zero like the padding after it.
    const std::uint64_t paddingBits = (0 - bits) % 64 + 8 * static_cast<unsigned>(list.isText);
    const std::uint64_t padding = ~(~std::uint64_t{0} >> paddingBits / 2 >> (paddingBits + 1) / 2);
    heldText = (static_cast<std::uint64_t>(heldText) | (isThere & maskIf(list.isText))) != 0;
    return ((pointer ^ expected) | maskIf(bits == 0) | (last & padding)) & isThere;
  }

  void addKind(const TypeTable& types, std::span<const StructPlan> plans, const StructPlan& common,
               const StructPlan& member);
  /// Frees the bits that `plan` uses, in a struct that starts at word `start`, and notes its lists.
  static void addFields(Kind& kind, const StructType& type, std::size_t start,
                        const StructPlan& plan);

  std::size_t rootWords_ = 0;
  std::size_t kindOffset_ = 0;
  std::uint16_t kindMask_ = 0;  // Zero for a struct with no union.
  std::vector<Kind> kinds_;
};

}  // namespace replay
