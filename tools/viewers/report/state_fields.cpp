#include "report/state_fields.h"

#include <fmt/compile.h>

#include <unordered_set>

#include "core/value_json.h"

namespace replay::report {
namespace {

// A browser builds a tree of this size within a frame or two. A field counts as its text, and as
// no less than `leastFieldBytes`.
constexpr std::int64_t treeBytes = 400'000;
constexpr std::int64_t leastFieldBytes = 12;
constexpr std::int64_t pinnedBytes = 200;
constexpr std::int64_t wholeElementBytes = 2000;

bool hasChildren(const Json& json) {
  return json.is(Json::Type::Object) || json.is(Json::Type::Array);
}

/// The rule by which `diff` matches the elements of two lists.
bool matchesById(const Json& list) {
  std::unordered_set<std::string_view> ids;
  for (const Json& element : list) {
    const Json* id = element.find("id");
    if (id == nullptr || !ids.insert(id->numberText()).second) return false;
  }
  return true;
}

/// How much of `budget` each member of an object may take, so that one long list does not crowd
/// out the others. An object with very many members is treated as a list, and gets nothing.
std::optional<std::int64_t> shareOfMembers(const Json& json, std::int64_t budget) {
  constexpr std::size_t mostMembers = 200;
  if (!json.is(Json::Type::Object) || json.size() > mostMembers) return std::nullopt;
  std::int64_t large = 0;
  for (const Json& member : json) {
    if (std::ssize(member.raw()) * static_cast<std::int64_t>(json.size()) > budget) ++large;
  }
  return budget / std::max<std::int64_t>(large, 1);
}

}  // namespace

StateFields::StateFields(const std::vector<std::string>& pinned) {
  for (const std::string& each : pinned) {
    const std::string path = each.starts_with('[') ? each : "." + each;
    for (std::size_t end = 0; end != std::string::npos;) {
      end = path.find_first_of(".[", end + 1);
      pinned_.insert(path.substr(0, end));
    }
  }
}

void StateFields::list(TypedValue state, const OnField& onField) {
  onField_ = &onField;
  path_.clear();
  if (state.schema.encoding() == Schema::Encoding::Raw) {
    listBytes(state.bytes);
    return;
  }
  JsonWriter text;
  const bool isJson = state.schema.encoding() == Schema::Encoding::Json;
  if (!isJson) writeValue(text, state.schema, state.bytes, JsonStyle::Comparable);
  const Json& root = document_.parse(isJson ? asText(state.bytes) : text.text());
  listValue(root, 0, hasChildren(root) ? "" : ".value", treeBytes);
}

/// Returns how much of the budget it took.
std::int64_t StateFields::listValue(const Json& json, std::size_t parent, const std::string& label,
                                    std::int64_t budget) {
  if (!hasChildren(json)) {
    (*onField_)(parent, label, json.raw());
    const std::size_t bytes = label.size() + std::min(json.raw().size(), longestValue);
    return std::max(static_cast<std::int64_t>(bytes), leastFieldBytes);
  }
  const bool isList = json.is(Json::Type::Array);
  const std::size_t field =
      (*onField_)(parent, label, (isList ? '[' : '{') + std::to_string(json.size()));
  const bool byId = isList && matchesById(json);
  const std::optional<std::int64_t> share = shareOfMembers(json, budget);
  std::int64_t spent = leastFieldBytes;
  std::size_t position = 0;
  for (const Json& child : json) {
    const std::string step = byId     ? fmt::format("[id={}]", child.get("id").numberText())
                             : isList ? fmt::format("[{}]", position++)
                                      : "." + std::string(child.key());
    path_ += step;
    std::int64_t allowed = share.value_or(budget - spent);
    // An element is listed whole or not at all, unless it is large itself.
    if (allowed > 0 && !share && budget > pinnedBytes)
      allowed = std::max(allowed, wholeElementBytes);
    if (allowed < pinnedBytes && pinned_.contains(path_)) allowed = pinnedBytes;
    if (allowed > 0) {
      spent += listValue(child, field, step, allowed);
    } else {
      isPartial_ = true;
    }
    path_.resize(path_.size() - step.size());
  }
  return spent;
}

void StateFields::listBytes(Bytes bytes) {
  constexpr std::size_t groupSize = 256;
  constexpr std::size_t mostBytes = 32 << 10;
  std::set<std::size_t> groups;
  for (std::size_t at = 0; at < std::min(bytes.size(), mostBytes); at += groupSize)
    groups.insert(at);
  constexpr std::string_view prefix = ".bytes[0x";
  for (const std::string& path : pinned_) {
    if (!path.starts_with(prefix)) continue;
    std::size_t offset = 0;
    std::from_chars(path.data() + prefix.size(), path.data() + path.size(), offset, 16);
    if (offset < bytes.size() && groups.size() * groupSize < 2 * mostBytes)
      groups.insert(offset - offset % groupSize);
  }
  const std::size_t groupCount = (bytes.size() + groupSize - 1) / groupSize;
  isPartial_ = isPartial_ || groups.size() < groupCount;

  const std::size_t root = (*onField_)(0, ".bytes", fmt::format("[{}", groupCount));
  for (const std::size_t start : groups) {
    const std::size_t end = std::min(start + groupSize, bytes.size());
    const std::size_t group = (*onField_)(root, fmt::format("0x{:04x} to 0x{:04x}", start, end - 1),
                                          fmt::format("[{}", end - start));
    for (std::size_t at = start; at < end; ++at) {
      (*onField_)(group, fmt::format(FMT_COMPILE("[0x{:04x}]"), at), std::to_string(bytes[at]));
    }
  }
}

}  // namespace replay::report
