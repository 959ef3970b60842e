#include "container/source_list.h"

#include "core/limits.h"
#include "replay/error.h"

namespace replay {

SourceId SourceList::add(const std::string& name) {
  if (names_.size() == limits::sources) {
    throw Error(ErrorCode::Limit, "there are more sources than the limit of 65536; merge some");
  }
  const auto id = static_cast<SourceId>(names_.size());
  if (!ids_.emplace(name, id).second) {
    throw Error(ErrorCode::BadInput, "two sources are named \"" + name + "\"; rename one");
  }
  names_.push_back(name);
  return id;
}

std::optional<SourceId> SourceList::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

void SourceList::truncate(std::size_t count) {
  for (; names_.size() > count; names_.pop_back()) ids_.erase(names_.back());
}

}  // namespace replay
