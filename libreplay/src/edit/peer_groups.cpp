#include "edit/peer_groups.h"

#include <algorithm>
#include <numeric>

namespace replay {

PeerGrouping groupPeers(std::span<const ReplayExtent> files,
                        const std::function<PeerRelation(std::size_t, std::size_t)>& relation) {
  using Group = std::vector<std::size_t>;
  const auto fits = [&](std::size_t file, const Group& group) {
    const auto has = [&](PeerRelation wanted) {
      return std::ranges::any_of(group, [&](std::size_t other) {
        return other != file && relation(file, other) == wanted;
      });
    };
    return has(PeerRelation::Agree) && !has(PeerRelation::Differ);
  };
  PeerGrouping result{.isUndecided = std::vector<bool>(files.size())};
  std::vector<Group>& groups = result.groups;
  const auto place = [&](std::size_t file) {
    const auto found =
        std::ranges::find_if(groups, [&](const Group& group) { return fits(file, group); });
    (found != groups.end() ? *found : groups.emplace_back()).push_back(file);
  };
  const auto rank = [&] {
    std::erase_if(groups, std::mem_fn(&Group::empty));
    for (Group& group : groups) std::ranges::sort(group);
    std::ranges::sort(groups, {}, [](const Group& group) {
      return std::pair(-std::ssize(group), group.front());
    });
  };

  // The files that end last go first, so every side of a desync has its group before a file comes
  // that ended earlier.
  Group order(files.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return files[at].end(); });
  for (const std::size_t file : order) place(file);

  const auto fitsAnother = [&](std::size_t file) {
    return std::ranges::any_of(groups, [&](const Group& group) {
      return std::ranges::count(group, file) == 0 && fits(file, group);
    });
  };
  std::erase_if(order, std::not_fn(fitsAnother));
  for (Group& group : groups)
    std::erase_if(group, [&](std::size_t file) { return std::ranges::count(order, file) > 0; });
  rank();
  for (const std::size_t file : order) place(file);
  rank();
  for (const std::size_t file : order) result.isUndecided[file] = fitsAnother(file);
  return result;
}

}  // namespace replay
