#pragma once

// The same few places come again in every command. Most of what decides a value's fate depends only
// on its place, so that is worked out once.

#include <array>
#include <memory>

#include "convert/anonymize/places.h"
#include "convert/member_map.h"

namespace replay {

/// A place, and the key that leads to it. An optional member is set when it is first needed.
struct CachedPlace {
  Places::Path path;
  std::string renamedKey;
  /// The key as it is written, for each rule on which keys pass as the names of fields.
  std::array<std::optional<std::string>, 3> writtenKeys;
  std::optional<bool> keyEndsInFieldWord;
  std::optional<bool> keyIsSettled;
  std::optional<bool> namesBytes;
  std::optional<bool> namesId;
  std::optional<bool> namesAccount;
  /// These two are for the top of one kind of command.
  std::optional<bool> isChat;
  std::optional<bool> canHoldText;
  MemberMap<CachedPlace> members;
};

/// Returns what `slot` holds, after filling it if it is empty.
template <typename T, typename Find>
const T& remembered(std::optional<T>& slot, const Find& find) {
  if (!slot) slot = find();
  return *slot;
}

/// A tree of places, of bounded size: a state may have new keys in every tick.
class PlaceCache {
 public:
  /// Holds a place for which the cache has no room.
  using Spare = std::unique_ptr<CachedPlace>;

  /// Call this between values. It forgets all if it is full, or if `revision` has changed.
  void refresh(std::size_t revision) {
    if (revision == revision_ && bytes_ <= mostBytes) return;
    for (CachedPlace* root : {&jsonValues, &typedValues, &kinds}) root->members.clear();
    revision_ = revision;
    bytes_ = 0;
  }

  /// Returns the place below `holder`. If that is new, `make` gives it.
  template <typename Make>
  CachedPlace& below(CachedPlace& holder, std::string_view key, Spare& spare, const Make& make) {
    if (CachedPlace* found = holder.members.find(key)) return *found;
    spare = std::make_unique<CachedPlace>(make());
    if (bytes_ > mostBytes) return *spare;
    bytes_ += sizeof(CachedPlace) + spare->path.text().size() + 3 * key.size();
    return holder.members.add(key, std::move(spare));
  }

  /// The roots. Below them are the tops of values by their paths, and of commands by their kinds.
  CachedPlace jsonValues{""};
  CachedPlace typedValues{""};
  CachedPlace kinds{""};

 private:
  static constexpr std::size_t mostBytes = std::size_t{8} << 20;

  std::size_t revision_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace replay
