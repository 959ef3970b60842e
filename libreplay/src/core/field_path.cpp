#include "core/field_path.h"

#include <fmt/format.h>

#include <utility>

#include "core/parse_number.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {

std::optional<std::string> FieldPath::valueIn(TypedValue state) {
  if (state.schema.encoding() == Schema::Encoding::Raw) return byteIn(state.bytes);
  if (!state.schema.isJson() || packed::isPacked(state.bytes)) return read(state);
  // Parsing JSON text costs a hundred times as much as keeping a copy of it.
  if (lastText_ != asText(state.bytes)) {
    lastValue_ = read(state);
    lastText_ = asText(state.bytes);
  }
  return lastValue_;
}

std::optional<ValueNode> FieldPath::nodeIn(ValueNode root) const {
  const std::optional<ValueNode> found = follow(root, path_);
  return !found && path_ == "value" && !root.isObject() ? root : found;
}

std::string FieldPath::adviceFor(TypedValue state) {
  constexpr const char* general = "`replay state` shows those that it has";
  if (state.schema.encoding() == Schema::Encoding::Raw) return general;
  const ValueNode root = walker_.open(state);
  std::string_view found = path_;
  std::string_view step;
  std::optional<ValueNode> parent;
  while (!(parent = follow(root, found))) {
    const std::string_view shorter = parentPathOf(found);
    step = std::exchange(found, shorter).substr(shorter.size());
  }
  if (step.starts_with('[') || !parent->isObject()) return general;
  std::vector<std::string> names;
  for (ValueNode::Children members = parent->children(); members.next();)
    names.emplace_back(members.key());
  return suggestName(step.substr(step.starts_with('.') ? 1 : 0),
                     std::vector<std::string_view>(names.begin(), names.end()));
}

std::optional<std::string> FieldPath::read(TypedValue state) {
  const std::optional<ValueNode> found = nodeIn(walker_.open(state));
  if (!found) return std::nullopt;
  JsonWriter out;
  found->write(out);
  return out.text();
}

std::optional<std::string> FieldPath::byteIn(Bytes state) const {
  const std::string_view path = path_;
  if (path == "size") return std::to_string(state.size());
  const bool isByte = path.starts_with("bytes[") && path.ends_with(']');
  const auto index = isByte ? parseDecimalOrHex(path.substr(6, path.size() - 7)) : std::nullopt;
  if (!index) refuse();
  return *index < state.size() ? std::optional(std::to_string(state[*index])) : std::nullopt;
}

/// A member's name may itself hold a dot or a bracket, so each member is tried.
std::optional<ValueNode> FieldPath::follow(ValueNode value, std::string_view rest) const {
  if (rest.empty()) return value;
  if (rest.starts_with('[')) {
    const std::size_t end = rest.find(']');
    if (end == std::string_view::npos) refuse();
    const std::string_view selector = rest.substr(1, end - 1);
    const auto index = parseDecimalOrHex(selector);
    if (!index && !selector.starts_with("id=")) refuse();
    const auto element = index ? value.element(*index) : value.elementWithId(selector.substr(3));
    return element ? follow(*element, rest.substr(end + 1)) : std::nullopt;
  }
  if (rest.starts_with('.')) rest.remove_prefix(1);
  if (!value.isObject()) return std::nullopt;
  for (ValueNode::Children members = value.children(); members.next();) {
    if (!rest.starts_with(members.key())) continue;
    const std::string_view after = rest.substr(members.key().size());
    if (!after.empty() && after.front() != '.' && after.front() != '[') continue;
    if (std::optional<ValueNode> found = follow(members.value(), after)) return found;
  }
  return std::nullopt;
}

void FieldPath::refuse() const {
  throw Error(
      ErrorCode::BadInput,
      fmt::format(
          "\"{}\" is not a field's path; write one such as gold, workers[id=17].x or bytes[0x01a2]",
          path_));
}

std::string childPathOf(std::string_view path, ValueNode& parent, const ValueNode::Children& child,
                        std::size_t index) {
  if (parent.isObject()) return fmt::format("{}{}{}", path, path.empty() ? "" : ".", child.key());
  const std::optional<ValueNode> id = child.value().member("id");
  return id ? fmt::format("{}[id={}]", path, id->unquoted()) : fmt::format("{}[{}]", path, index);
}

std::string_view parentPathOf(std::string_view path) {
  const std::size_t lastStep = path.rfind(path.ends_with(']') ? '[' : '.');
  return path.substr(0, lastStep == std::string_view::npos ? 0 : lastStep);
}

}  // namespace replay
