#include "fields/targets.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "fields/access.h"

namespace replay::fields {
namespace {

std::int64_t idIn(std::span<const Member> path, Address object) {
  const Member& first = path.front();
  if (path.size() == 1) return integerIn(first, object);
  object = first.place.in(object);
  if (first.node->kind != Node::Kind::Accessor) return idIn(path.subspan(1), object);
  std::int64_t id = 0;
  withValue(*first.node, object, false, [&](Address value) { id = idIn(path.subspan(1), value); });
  return id;
}

}  // namespace

void TargetIndex::clear() {
  entries_.clear();
  nextPosition = 0;
}

void TargetIndex::add(Address object) {
  entries_.push_back({object, target_->hasId() ? idIn(target_->pathToId, object) : nextPosition++});
}

void TargetIndex::emptySlots() {
  slots_.assign(std::bit_ceil(entries_.size() * 3 + 2), 0);
  shift_ = 64 - std::countr_zero(slots_.size());
}

void TargetIndex::finish() {
  emptySlots();
  for (std::uint32_t index = 0; index < entries_.size(); ++index) {
    std::size_t slot = slotOf(entries_[index].object);
    while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
    slots_[slot] = index + 1;
  }
}

void TargetIndex::requireDistinctIds() {
  if (!target_->hasId()) return;
  const auto refuse = [&](std::int64_t id, std::string_view problem) {
    const std::string number = target_->hasUnsignedId
                                   ? std::to_string(static_cast<std::uint64_t>(id))
                                   : std::to_string(id);
    throw Misfit{fmt::format("the id {} of {} {}; give each object an id of its own", number,
                             target_->name, problem)};
  };
  std::int64_t highest = INT64_MIN;
  bool areRising = true;
  for (const Entry& entry : entries_) {
    if (entry.number == target_->null()) refuse(entry.number, "stands for a null reference");
    areRising = areRising && entry.number > std::exchange(highest, entry.number);
  }
  if (areRising) return;
  emptySlots();
  for (std::uint32_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    std::size_t slot = slotOf(entry.number);
    for (; slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1)) {
      const Entry& other = entries_[slots_[slot] - 1];
      if (other.number == entry.number && other.object != entry.object)
        refuse(entry.number, "is used twice, so a reference to it is ambiguous");
    }
    slots_[slot] = index + 1;
  }
}

}  // namespace replay::fields
