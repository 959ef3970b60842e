#include "core/field_path.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/parse_number.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

/// The content of a JSON string. Nothing for any other text.
std::optional<std::string> contentOfQuotes(std::string_view text) {
  if (!text.starts_with('"')) return std::nullopt;
  JsonDocument document;
  const Json* json = document.tryParse(text);
  return json != nullptr ? std::optional(std::string(json->asString())) : std::nullopt;
}

}  // namespace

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

std::optional<ValueNode> FieldPath::follow(ValueNode value, std::string_view rest) const {
  if (rest.empty()) return value;
  std::size_t end = firstStepOf(rest).size();
  if (rest.starts_with('[')) {
    const std::optional<ValueNode> child = select(value, rest.substr(0, end));
    return child ? follow(*child, rest.substr(end)) : std::nullopt;
  }
  // A name with a dot in it needs no quotes, unless a nested field has that path.
  const std::size_t start = rest.starts_with('.') ? 1 : 0;
  for (; value.isObject(); end = std::min(rest.find_first_of(".[", end + 1), rest.size())) {
    for (ValueNode::Children members = value.children(); members.next();) {
      if (members.key() != rest.substr(start, end - start)) continue;
      if (std::optional<ValueNode> found = follow(members.value(), rest.substr(end))) return found;
    }
    if (end == rest.size()) break;
  }
  return std::nullopt;
}

std::optional<ValueNode> FieldPath::select(ValueNode value, std::string_view step) const {
  if (!step.ends_with(']')) refuse();
  const std::string_view selector = step.substr(1, step.size() - 2);
  if (const auto index = parseDecimalOrHex(selector)) return value.element(*index);
  if (const auto name = contentOfQuotes(selector)) return value.member(*name);
  if (!selector.starts_with("id=")) refuse();
  const std::optional<std::string> quotedId = contentOfQuotes(selector.substr(3));
  return value.elementWithId(quotedId ? *quotedId : selector.substr(3));
}

void FieldPath::refuse() const {
  throw Error(
      ErrorCode::BadInput,
      fmt::format(
          "\"{}\" is not a field's path; write one such as gold, workers[id=17].x or bytes[0x01a2]",
          path_));
}

std::string memberStep(std::string_view name) {
  const auto partsSteps = [](char letter) {
    return letter == '.' || letter == '[' || letter == ']';
  };
  if (name.empty() || std::ranges::any_of(name, partsSteps))
    return '[' + JsonWriter().value(name).text() + ']';
  std::string step(name.size() + 1, '.');
  name.copy(&step[1], name.size());
  return step;
}

std::string idStep(std::string_view id) {
  const bool needsQuotes = id.starts_with('"') || id.find(']') != std::string_view::npos;
  std::string step = "[id=";
  step += needsQuotes ? JsonWriter().value(id).text() : id;
  return step += ']';
}

std::string joinedPath(std::string_view path, std::string_view steps) {
  return std::string(path).append(steps.substr(path.empty() && steps.starts_with('.') ? 1 : 0));
}

std::string_view firstStepOf(std::string_view path) {
  if (!path.starts_with('[')) return path.substr(0, path.find_first_of(".[", 1));
  std::size_t at = path.starts_with("[id=") ? 4 : 1;
  if (path.substr(at).starts_with('"')) {
    for (++at; at < path.size() && path[at] != '"';) at += path[at] == '\\' ? 2 : 1;
  }
  const std::size_t close = path.find(']', at);
  return close == std::string_view::npos ? path : path.substr(0, close + 1);
}

std::string childPathOf(std::string_view path, ValueNode& parent, const ValueNode::Children& child,
                        std::size_t index) {
  if (parent.isObject()) return joinedPath(path, memberStep(child.key()));
  const std::optional<ValueNode> id = child.value().member("id");
  return joinedPath(path, id ? idStep(id->unquoted()) : fmt::format("[{}]", index));
}

std::string_view parentPathOf(std::string_view path) {
  std::size_t lastStep = 0;
  for (std::size_t at = 0; at < path.size(); at += firstStepOf(path.substr(at)).size())
    lastStep = at;
  return path.substr(0, lastStep);
}

}  // namespace replay
