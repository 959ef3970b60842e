#include "colony/slots.h"

#include <fmt/format.h>

#include "colony/state.h"

namespace replay::colony {
namespace {

constexpr std::size_t longestName = 32;

/// A host may put the name into a file's.
bool isSafeName(std::string_view name) {
  return !name.empty() && name.size() <= longestName && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-';
  });
}

}  // namespace

Refusal Slots::checkName(std::string_view name) const {
  if (!isSafeName(name)) {
    return fmt::format("a slot's name has 1 to {} ASCII letters, digits, - or _", longestName);
  }
  if (saves_.size() < capacity || saves_.contains(name)) return {};
  return fmt::format("all {} slots are in use; save over one of them", capacity);
}

void Slots::put(const std::string& name, Buffer save) {
  saves_[name] = std::move(save);
  hash_ = 0;
  for (const auto& [slot, bytes] : saves_) {
    hash_ = gameplay::hashOfBytes(bytes, gameplay::hashOfBytes(asBytes(slot), hash_));
  }
}

Refusal Slots::requestSave(std::string_view name) {
  Refusal refusal = checkName(name);
  if (refusal.empty() && std::ranges::find(toSave_, name) == toSave_.end()) {
    toSave_.emplace_back(name);
    saves_.try_emplace(toSave_.back());
  }
  return refusal;
}

Refusal Slots::requestLoad(std::string_view name) {
  const auto found = saves_.find(name);
  if (found == saves_.end()) {
    return isSafeName(name) ? fmt::format("nothing is saved as \"{}\"", name) : checkName(name);
  }
  toLoad_ = &found->second;
  return {};
}

const Buffer* Slots::endTick(const World& world, std::vector<SavedGame>& saved) {
  for (const std::string& name : toSave_) {
    saved.push_back({name, writeState(world, Slots())});
    put(name, saved.back().save);
  }
  toSave_.clear();
  return std::exchange(toLoad_, nullptr);
}

}  // namespace replay::colony
