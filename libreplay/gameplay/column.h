#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "gameplay/hash.h"

namespace replay::gameplay {

/// Values of one type side by side, with two dirty flags each: one for this tick's change feed and
/// one for the hash, which is recomputed only for what was edited. References stay valid.
template <Plain T>
class Column {
 public:
  explicit Column(std::size_t capacity) {
    values_.reserve(capacity);
    hashes_.reserve(capacity);
    flags_.reserve(capacity / 64 + 1);
  }
  // A copy would lose the reserved room.
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(values_.size()); }
  const T& operator[](std::uint32_t index) const { return values_[index]; }

  /// Write through the result at once: a later write would not be noticed.
  T& edit(std::uint32_t index) {
    Flags& flags = flags_[index / 64];
    flags.changed |= bitOf(index);
    flags.unhashed |= bitOf(index);
    anyUnhashed_ = true;
    return values_[index];
  }

  /// Adds a default value. The capacity must allow it.
  T& append() {
    if (values_.size() % 64 == 0) flags_.emplace_back();
    values_.emplace_back();
    hashes_.push_back(0);
    return edit(size() - 1);
  }

  void beginTick() {
    for (Flags& flags : flags_) flags.changed = 0;
  }
  /// Whether it was edited since beginTick().
  [[nodiscard]] bool changed(std::uint32_t index) const {
    return (flags_[index / 64].changed & bitOf(index)) != 0;
  }
  /// The same for the 64 values from `first` on, as bits. `first` is a multiple of 64.
  [[nodiscard]] std::uint64_t changedFrom(std::uint32_t first) const {
    return flags_[first / 64].changed;
  }

  /// `nameOf(index)` tells equal values apart, and may change only together with an edit.
  template <typename NameOf>
  std::uint64_t hash(NameOf nameOf) {
    if (anyUnhashed_) rehash(nameOf);
    return sum_;
  }
  std::uint64_t hash() {
    return hash([](std::uint32_t index) { return index; });
  }

 private:
  struct Flags {
    std::uint64_t changed = 0;
    std::uint64_t unhashed = 0;
  };

  static std::uint64_t bitOf(std::uint32_t index) { return std::uint64_t{1} << index % 64; }

  template <typename NameOf>
  void rehash(NameOf nameOf) {
    std::uint64_t sum = sum_;
    const T* values = values_.data();
    std::uint64_t* hashes = hashes_.data();
    std::uint32_t first = 0;
    for (Flags& flags : flags_) {
      for (auto bits = std::exchange(flags.unhashed, 0); bits != 0; bits &= bits - 1) {
        const std::uint32_t index = first + std::countr_zero(bits);
        const std::uint64_t fresh = hashOf(values[index], nameOf(index));
        sum += fresh - std::exchange(hashes[index], fresh);
      }
      first += 64;
    }
    sum_ = sum;
    anyUnhashed_ = false;
  }

  std::vector<T> values_;
  std::vector<Flags> flags_;
  std::vector<std::uint64_t> hashes_;
  std::uint64_t sum_ = 0;
  bool anyUnhashed_ = false;
};

}  // namespace replay::gameplay
