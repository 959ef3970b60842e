#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace replay {

/// Finds the items of a list by name, where searching the list for each would take quadratic time.
/// A name may come several times. It borrows the names.
class NameIndex {
 public:
  NameIndex() = default;
  template <typename Items, typename Name = std::identity>
  explicit NameIndex(const Items& items, Name name = {}) {
    assign(items, name);
  }

  /// Keeps its memory, so it can be called in every tick.
  template <typename Items, typename Name = std::identity>
  void assign(const Items& items, Name name = {}) {
    entries_.clear();
    for (const auto& item : items) entries_.emplace_back(std::invoke(name, item), entries_.size());
    std::ranges::sort(entries_);
  }

  /// The position of the first item with that name, after `skipped` others that have it.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name,
                                                std::size_t skipped = 0) const {
    const std::size_t place = placeOf(name, 0) + skipped;
    if (place >= entries_.size() || entries_[place].first != name) return std::nullopt;
    return entries_[place].second;
  }
  [[nodiscard]] bool contains(std::string_view name) const { return find(name).has_value(); }
  /// How many items before `position` have that name.
  [[nodiscard]] std::size_t countBefore(std::string_view name, std::size_t position) const {
    return placeOf(name, position) - placeOf(name, 0);
  }

 private:
  using Entry = std::pair<std::string_view, std::size_t>;

  [[nodiscard]] std::size_t placeOf(std::string_view name, std::size_t position) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(entries_, Entry(name, position)) -
                                    entries_.begin());
  }

  std::vector<Entry> entries_;
};

}  // namespace replay
