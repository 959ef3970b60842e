#include "suite/prune.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/commands.h"
#include "core/kind_finder.h"
#include "sim/states.h"
#include "suite/set_cover.h"

namespace replay {

PruneCandidate PruneCandidate::of(const std::string& path, RecordReader& reader,
                                  const SuiteEntry& entry) {
  PruneCandidate candidate{.path = path, .isQuarantined = !entry.quarantineReason.empty()};
  KindFinder kindOf(reader.header().model.commandSchema);
  std::map<std::string, bool, std::less<>> isAccepted;
  while (const TickRecord* record = reader.next()) {
    ++candidate.ticks;
    for (const std::string& marker : modelMarkersOf(*record))
      candidate.covers.insert("marker " + marker);
    for (std::size_t position = 0; position < record->commands.size(); ++position) {
      const std::string_view kind = kindOf(record->commands[position].payload);
      auto known = isAccepted.find(kind);
      if (known == isAccepted.end()) known = isAccepted.emplace(kind, false).first;
      known->second = known->second || rejectionOf(*record, position) == nullptr;
    }
  }
  for (const auto& [kind, accepted] : isAccepted) {
    candidate.covers.insert("kind " + kind);
    if (accepted) candidate.covers.insert(fmt::format("kind {} accepted", kind));
  }
  for (const Expectation& expectation : entry.expectations) {
    candidate.covers.insert(
        fmt::format("expectation {} ({})", expectation.describe(), expectation.place));
  }
  for (const Pattern& pattern : entry.expectedAs)
    candidate.covers.insert(fmt::format("named as \"{}\"", pattern.text));
  // Even a replay with no commands tests that its game runs.
  candidate.covers.insert("model " + reader.header().model.name);
  return candidate;
}

Pruning proposePruning(std::span<const PruneCandidate> candidates) {
  std::vector<std::size_t> shortestFirst(candidates.size());
  std::iota(shortestFirst.begin(), shortestFirst.end(), 0);
  std::ranges::stable_sort(shortestFirst, {},
                           [&](std::size_t index) { return candidates[index].ticks; });
  std::map<std::string_view, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> sets;
  for (const std::size_t index : shortestFirst) {
    std::vector<std::size_t>& set = sets.emplace_back();
    if (candidates[index].isQuarantined) continue;
    for (const std::string& each : candidates[index].covers)
      set.push_back(numbers.try_emplace(each, numbers.size()).first->second);
  }
  const Cover cover = smallestCover(sets);
  std::vector<std::size_t> timesCovered(numbers.size());
  for (const std::size_t set : cover.sets) {
    for (const std::size_t number : sets[set]) ++timesCovered[number];
  }
  Pruning pruning{.isSmallest = cover.isSmallest};
  for (const PruneCandidate& each : candidates) pruning.entries.push_back({each.isQuarantined});
  for (const std::size_t set : cover.sets) {
    Pruning::Entry& entry = pruning.entries[shortestFirst[set]];
    entry.isKept = true;
    for (const std::string& each : candidates[shortestFirst[set]].covers) {
      if (timesCovered[numbers.at(each)] == 1) entry.aloneCovers.push_back(each);
    }
  }
  return pruning;
}

}  // namespace replay
