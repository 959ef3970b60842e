#include "report/state_fields.h"

#include <fmt/compile.h>

#include <unordered_set>

#include "core/field_path.h"

namespace replay::report {
namespace {

// A browser builds a tree of this size within a frame or two. A field counts as its text, and as
// no less than `leastFieldBytes`.
constexpr std::int64_t treeBytes = 400'000;
constexpr std::int64_t leastFieldBytes = 12;
constexpr std::int64_t pinnedBytes = 200;
constexpr std::int64_t wholeElementBytes = 2000;

bool hasChildren(ValueNode& value) { return value.shape() != ValueNode::Shape::Scalar; }

/// The step to each element if `diff` would match them by their ids. Otherwise none.
std::vector<std::string> idStepsOf(ValueNode& list) {
  std::vector<std::string> steps;
  for (ValueNode::Children elements = list.children(); elements.next();) {
    const std::optional<ValueNode> id = elements.value().member("id");
    if (!id) return {};
    steps.push_back(idStep(id->unquoted()));
  }
  if (std::unordered_set<std::string_view>(steps.begin(), steps.end()).size() < steps.size())
    return {};
  return steps;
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

/// Shares a budget among the members of an object, so that one long list does not crowd out the
/// others.
class MemberShares {
 public:
  /// An object with more members than this is treated as a list.
  static constexpr std::size_t mostMembers = 200;

  MemberShares(ValueNode& object, std::int64_t budget) : object_(object), budget_(budget) {}

  std::int64_t of(ValueNode& member) {
    if (!isLarge(member)) return budget_;
    if (large_ == 0) {
      for (ValueNode::Children members = object_.children(); members.next();) {
        ValueNode each = members.value();
        large_ += isLarge(each) ? 1 : 0;
      }
    }
    return budget_ / large_;
  }

 private:
  bool isLarge(ValueNode& member) {
    if (!hasChildren(member)) return false;
    const std::int64_t even = budget_ / static_cast<std::int64_t>(object_.size());
    return lengthOf(member, even) > even;
  }

  ValueNode& object_;
  std::int64_t budget_;
  std::int64_t large_ = 0;
};

}  // namespace

StateFields::StateFields(const std::vector<std::string>& pinned) {
  for (const std::string& each : pinned) {
    const std::string path = each.starts_with('[') ? each : "." + each;
    for (std::size_t end = 0; end < path.size();) {
      end += firstStepOf(std::string_view(path).substr(end)).size();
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
std::int64_t StateFields::listValue(ValueNode& value, std::size_t parent, std::string_view label,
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
  const std::vector<std::string> idSteps = isList ? idStepsOf(value) : std::vector<std::string>();
  const bool isShared = !isList && value.size() <= MemberShares::mostMembers;
  MemberShares shares(value, budget);
  const std::size_t ownPath = path_.size();
  std::int64_t spent = leastFieldBytes;
  std::size_t position = 0;
  for (ValueNode::Children children = value.children(); children.next(); ++position) {
    ValueNode child = children.value();
    std::int64_t allowed = isShared ? shares.of(child) : budget - spent;
    if (allowed <= 0 && !pinsBelowPath()) {
      isPartial_ = true;
      break;
    }
    if (!idSteps.empty()) {
      path_ += idSteps[position];
    } else if (isList) {
      (path_ += '[').append(std::to_string(position)) += ']';
    } else {
      path_ += memberStep(children.key());
    }
    // An element is listed whole or not at all, unless it is large itself.
    if (allowed > 0 && !isShared && budget > pinnedBytes)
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
