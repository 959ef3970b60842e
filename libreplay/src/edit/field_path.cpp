#include "edit/field_path.h"

#include <fmt/format.h>

#include "core/parse_number.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay {
namespace {

[[noreturn]] void refuse(std::string_view path) {
  throw Error(
      ErrorCode::BadInput,
      fmt::format(
          "\"{}\" is not a field's path; write one such as gold, workers[id=17].x or bytes[0x01a2]",
          path));
}

const Json* elementOf(const Json& list, std::string_view selector, std::string_view path) {
  const bool isById = selector.starts_with("id=");
  if (!isById && !parseDecimalOrHex(selector)) refuse(path);
  if (!list.is(Json::Type::Array)) return nullptr;
  std::size_t toSkip = parseDecimalOrHex(selector).value_or(0);
  for (const Json& element : list) {
    const Json* id = element.find("id");
    if (isById ? id != nullptr && id->numberText() == selector.substr(3) : toSkip-- == 0)
      return &element;
  }
  return nullptr;
}

/// A member's name may itself hold a dot or a bracket, so each member is tried.
const Json* follow(const Json& value, std::string_view rest, std::string_view path) {
  if (rest.empty()) return &value;
  if (rest.starts_with('[')) {
    const std::size_t end = rest.find(']');
    if (end == std::string_view::npos) refuse(path);
    const Json* element = elementOf(value, rest.substr(1, end - 1), path);
    return element != nullptr ? follow(*element, rest.substr(end + 1), path) : nullptr;
  }
  if (rest.starts_with('.')) rest.remove_prefix(1);
  if (!value.is(Json::Type::Object)) return nullptr;
  for (const Json& member : value) {
    if (!rest.starts_with(member.key())) continue;
    const std::string_view after = rest.substr(member.key().size());
    if (!after.empty() && after.front() != '.' && after.front() != '[') continue;
    if (const Json* found = follow(member, after, path)) return found;
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> fieldAt(TypedValue state, std::string_view path) {
  if (state.schema.encoding() == Schema::Encoding::Raw) {
    if (path == "size") return std::to_string(state.bytes.size());
    const bool isByte = path.starts_with("bytes[") && path.ends_with(']');
    const auto index = isByte ? parseDecimalOrHex(path.substr(6, path.size() - 7)) : std::nullopt;
    if (!index) refuse(path);
    return *index < state.bytes.size() ? std::optional(std::to_string(state.bytes[*index]))
                                       : std::nullopt;
  }
  JsonWriter text;
  writeValue(text, state.schema, state.bytes, JsonStyle::Comparable);
  JsonDocument document;
  const Json& root = document.parse(text.text());
  const Json* found = follow(root, path, path);
  if (found == nullptr && path == "value" && !root.is(Json::Type::Object)) found = &root;
  return found != nullptr ? std::optional(std::string(found->raw())) : std::nullopt;
}

}  // namespace replay
