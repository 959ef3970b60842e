#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "core/value_node.h"

namespace replay::report {

/// Lists the fields of a state for the page's tree. Of a large state it lists the start of each
/// long list, and the fields that are pinned.
///
/// A field's label is what it adds to its parent's path: `.x`, `[3]`, `[id=17]` or `["a.b"]`. Any
/// other label only groups fields. Its value is JSON, or for an object or a list the opening
/// bracket and the number of its children.
class StateFields {
 public:
  /// No more of a value than this counts, or should be shown.
  static constexpr std::size_t longestValue = 2000;

  /// Is told each field after its parent, and returns a number for it. The root's parent is 0.
  using OnField = std::function<std::size_t(std::size_t parent, std::string_view label,
                                            std::string_view value)>;

  /// `pinned` has paths as `diff` prints them.
  explicit StateFields(const std::vector<std::string>& pinned);

  /// Throws Error if `state` does not fit its schema.
  void list(TypedValue state, const OnField& onField);
  /// Whether any call has left fields out.
  [[nodiscard]] bool isPartial() const { return isPartial_; }

 private:
  [[nodiscard]] bool pinsBelowPath() const;
  /// `label` may be a part of path_.
  std::int64_t listValue(ValueNode& value, std::size_t parent, std::string_view label,
                         std::int64_t budget);
  void listBytes(Bytes bytes);

  std::set<std::string, std::less<>> pinned_;  // With all their parents, and a dot in front.
  StateWalker walker_;
  const OnField* onField_ = nullptr;
  std::string path_;
  bool isPartial_ = false;
};

}  // namespace replay::report
