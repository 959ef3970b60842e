#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replay/records.h"

namespace replay {

/// A replay's sources, by id and by name.
class SourceList {
 public:
  explicit SourceList(std::span<const std::string> names = {}) {
    for (const std::string& name : names) add(name);
  }

  /// Throws Error if the name is taken (BadInput) or there are too many (Limit).
  SourceId add(const std::string& name);
  [[nodiscard]] std::optional<SourceId> find(std::string_view name) const;
  /// Forgets all but the first `count`.
  void truncate(std::size_t count);

  [[nodiscard]] std::span<const std::string> names() const { return names_; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  std::vector<std::string> names_;
  std::map<std::string, SourceId, std::less<>> ids_;
};

/// A source that is not in the header.
struct LateSource {
  std::string name;
  Tick joins;
};

}  // namespace replay
