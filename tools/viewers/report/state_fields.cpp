#include "report/state_fields.h"

#include <fmt/compile.h>

#include <unordered_set>

namespace replay::report {
namespace {

// A browser builds a tree of this size within a frame or two. A field counts as its text, and as
// no less than `leastFieldBytes`.
constexpr std::int64_t treeBytes = 400'000;
constexpr std::int64_t leastFieldBytes = 12;
constexpr std::int64_t pinnedBytes = 200;
constexpr std::int64_t wholeElementBytes = 2000;

bool hasChildren(ValueNode& value) { return value.shape() != ValueNode::Shape::Scalar; }

/// The rule by which `diff` matches the elements of two lists.
bool matchesById(ValueNode& list) {
  std::unordered_set<std::string> ids;
  for (ValueNode::Children elements = list.children(); elements.next();) {
    const std::optional<ValueNode> id = elements.value().member("id");
    if (!id || !ids.emplace(id->unquoted()).second) return false;
  }
  return true;
}

/// About how long the value's text is. It stops counting once that is past `most`.
std::int64_t lengthOf(ValueNode value, std::int64_t most) {
  constexpr std::int64_t usualScalar = 6;
  if (value.json() != nullptr) return std::ssize(value.text());
  std::int64_t length = usualScalar;
  if (!hasChildren(value)) return length;
  for (ValueNode::Children children = value.children(); length <= most && children.next();)
    length += std::ssize(children.key()) + lengthOf(children.value(), most - length);
  return length;
}

/// How much of `budget` each member of an object may take, so that one long list does not crowd
/// out the others. An object with very many members is treated as a list, and gets nothing.
std::optional<std::int64_t> shareOfMembers(ValueNode& value, std::int64_t budget) {
  constexpr std::size_t mostMembers = 200;
  if (!value.isObject() || value.size() > mostMembers) return std::nullopt;
  std::int64_t large = 0;
  for (ValueNode::Children members = value.children(); members.next();) {
    const std::int64_t even = budget / static_cast<std::int64_t>(value.size());
    if (lengthOf(members.value(), even) > even) ++large;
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
  ValueNode root = walker_.open(state);
  listValue(root, 0, hasChildren(root) ? "" : ".value", treeBytes);
}

bool StateFields::pinsBelowPath() const {
  const auto next = pinned_.upper_bound(path_);
  return next != pinned_.end() && next->starts_with(path_);
}

/// Returns how much of the budget it took.
std::int64_t StateFields::listValue(ValueNode value, std::size_t parent, std::string_view label,
                                    std::int64_t budget) {
  if (!hasChildren(value)) {
    const std::string_view text = value.text();
    (*onField_)(parent, label, text);
    const std::size_t bytes = label.size() + std::min(text.size(), longestValue);
    return std::max(static_cast<std::int64_t>(bytes), leastFieldBytes);
  }
  const bool isList = value.isList();
  const std::size_t field =
      (*onField_)(parent, label, (isList ? '[' : '{') + std::to_string(value.size()));
  const bool byId = isList && matchesById(value);
  const std::optional<std::int64_t> share = shareOfMembers(value, budget);
  const std::size_t ownPath = path_.size();
  std::int64_t spent = leastFieldBytes;
  std::size_t position = 0;
  for (ValueNode::Children children = value.children(); children.next();) {
    std::int64_t allowed = share.value_or(budget - spent);
    if (allowed <= 0 && !pinsBelowPath()) {
      isPartial_ = true;
      break;
    }
    ValueNode child = children.value();
    if (byId) {
      path_.append("[id=").append(child.member("id").value().unquoted()) += ']';
    } else if (isList) {
      (path_ += '[').append(std::to_string(position++)) += ']';
    } else {
      (path_ += '.') += children.key();
    }
    // An element is listed whole or not at all, unless it is large itself.
    if (allowed > 0 && !share && budget > pinnedBytes)
      allowed = std::max(allowed, wholeElementBytes);
    if (allowed < pinnedBytes && pinned_.contains(path_)) allowed = pinnedBytes;
    if (allowed > 0) {
      spent += listValue(child, field, std::string_view(path_).substr(ownPath), allowed);
    } else {
      isPartial_ = true;
    }
    path_.resize(ownPath);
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
