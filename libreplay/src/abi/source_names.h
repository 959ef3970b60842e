#pragma once

#include <map>

#include "replay/records.h"

namespace replay {

/// Numbers the sources again, on the far side of an interface that carries only their names.
class SourceNames {
 public:
  SourceId idOf(std::string_view name) {
    if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
    names_.emplace_back(name);
    return ids_.emplace(name, ids_.size()).first->second;
  }
  [[nodiscard]] std::span<const std::string> names() const { return names_; }

 private:
  std::map<std::string, SourceId, std::less<>> ids_;
  std::vector<std::string> names_;
};

}  // namespace replay
