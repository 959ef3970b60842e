#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace replay {

/// Gives each address the value of the range that was last laid over it.
template <typename Value>
class AddressMap {
 public:
  /// `end` is the first address after the range.
  void assign(std::uint64_t start, std::uint64_t end, const Value& value) {
    // The linker leaves code that it has dropped at address 0.
    if (start == 0 || start >= end) return;
    const auto after = starts_.insert_or_assign(end, at(end)).first;
    starts_.insert_or_assign(starts_.erase(starts_.lower_bound(start), after), start, value);
  }

  [[nodiscard]] std::optional<Value> at(std::uint64_t address) const {
    const auto next = starts_.upper_bound(address);
    return next == starts_.begin() ? std::nullopt : std::prev(next)->second;
  }

 private:
  std::map<std::uint64_t, std::optional<Value>> starts_;
};

}  // namespace replay
