#pragma once

#include <optional>

#include "fields/plan.h"

namespace replay::fields {

/// The objects of one type that references may point to, each with its id or position.
class TargetIndex {
 public:
  struct Entry {
    Address object = nullptr;
    std::int64_t number = 0;
  };

  explicit TargetIndex(const Target& target) : target_(&target) {}

  void clear();
  void add(Address object);
  /// The position that the next object gets, if its type has no id.
  std::int64_t nextPosition = 0;

  /// Call this once all objects are added, and before find().
  void finish();
  /// Throws Misfit unless each id tells one object from all others, and from null.
  void requireDistinctIds();
  [[nodiscard]] std::optional<std::int64_t> find(Address object) const {
    for (std::size_t slot = slotOf(object);; slot = (slot + 1) & (slots_.size() - 1)) {
      if (slots_[slot] == 0) return std::nullopt;
      const Entry& entry = entries_[slots_[slot] - 1];
      if (entry.object == object) return entry.number;
    }
  }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  [[nodiscard]] std::size_t slotOf(std::uint64_t key) const {
    return key * 0x9e3779b97f4a7c15U >> shift_;
  }
  [[nodiscard]] std::size_t slotOf(Address object) const {
    return slotOf(reinterpret_cast<std::uintptr_t>(object));
  }
  void emptySlots();

  const Target* target_;
  std::vector<Entry> entries_;
  /// A hash table of indices into the entries, each plus one.
  std::vector<std::uint32_t> slots_;
  int shift_ = 0;
};

}  // namespace replay::fields
