#pragma once

#include <memory>
#include <vector>

#include "core/string_map.h"

namespace replay {

/// Holds something for each member that the objects at one place have had. Most places have a few,
/// and comparing with each of those is quicker than hashing the key. Its values never move.
template <typename Value>
class MemberMap {
 public:
  /// Null if there is none.
  [[nodiscard]] Value* find(std::string_view key) const {
    if (all_.size() > mostCompared) {
      const auto found = all_.find(key);
      return found != all_.end() ? found->second.get() : nullptr;
    }
    for (const auto& [name, value] : first_) {
      if (name.size() == key.size() && (key.empty() || (name[0] == key[0] && name == key)))
        return value;
    }
    return nullptr;
  }

  /// `key` must be new.
  Value& add(std::string_view key, std::unique_ptr<Value> value) {
    const auto& [name, stored] = *all_.emplace(key, std::move(value)).first;
    if (all_.size() <= mostCompared) first_.emplace_back(name, stored.get());
    return *stored;
  }

  void clear() { *this = MemberMap(); }

 private:
  static constexpr std::size_t mostCompared = 16;

  StringMap<std::unique_ptr<Value>> all_;
  std::vector<std::pair<std::string_view, Value*>> first_;
};

}  // namespace replay
