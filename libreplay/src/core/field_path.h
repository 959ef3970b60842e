#pragma once

#include <string>

#include "core/value_node.h"

namespace replay {

/// Reads one field from one state after another. Its path is as `diff` prints it:
/// `workers[id=17].x`, `grid[3]`, `files["a.txt"]` or `bytes[0x01a2]`.
class FieldPath {
 public:
  explicit FieldPath(std::string path) : path_(std::move(path)) {}

  /// The field as JSON, or nothing if the state has no such field. Throws Error (BadInput) for a
  /// path that is not well formed.
  std::optional<std::string> valueIn(TypedValue state);
  /// The same for a state that is open.
  [[nodiscard]] std::optional<ValueNode> nodeIn(ValueNode root) const;
  /// The tail of a message about a state that lacks the field, such as `did you mean "health"?`.
  std::string adviceFor(TypedValue state);

 private:
  std::optional<std::string> read(TypedValue state);
  [[nodiscard]] std::optional<std::string> byteIn(Bytes state) const;
  [[nodiscard]] std::optional<ValueNode> follow(ValueNode value, std::string_view rest) const;
  [[nodiscard]] std::optional<ValueNode> select(ValueNode value, std::string_view step) const;
  [[noreturn]] void refuse() const;

  std::string path_;
  StateWalker walker_;
  std::optional<std::string> lastText_;
  std::optional<std::string> lastValue_;
};

/// `.name`, or `["a.b"]` for a name that would read as several steps or as none.
std::string memberStep(std::string_view name);
/// `[id=17]`. An id that would end the step early goes in quotes.
std::string idStep(std::string_view id);
/// `path` and then `steps`. A path does not start with a dot.
std::string joinedPath(std::string_view path, std::string_view steps);
/// The step that `path` starts with, with its dot or its brackets. Empty only if `path` is.
std::string_view firstStepOf(std::string_view path);

/// The path of an element or a member of the value at `path`. `index` counts the children.
std::string childPathOf(std::string_view path, ValueNode& parent, const ValueNode::Children& child,
                        std::size_t index);
/// `path` without its last step. That of the whole state is empty.
std::string_view parentPathOf(std::string_view path);

}  // namespace replay
