#pragma once

// How much of a replay the game rejects. As the rules change, that is how a replay wears out.

#include <string>

#include "replay/records.h"

namespace replay {

struct RejectedShare {
  std::int64_t rejected = 0;
  std::int64_t commands = 0;

  void add(std::size_t moreRejected, std::size_t moreCommands) {
    rejected += static_cast<std::int64_t>(moreRejected);
    commands += static_cast<std::int64_t>(moreCommands);
  }
  RejectedShare& operator+=(const RejectedShare& other) {
    rejected += other.rejected;
    commands += other.commands;
    return *this;
  }
  [[nodiscard]] double fraction() const {
    return commands == 0 ? 0 : static_cast<double>(rejected) / static_cast<double>(commands);
  }
  friend bool operator==(const RejectedShare&, const RejectedShare&) = default;
};

/// Such as "29%" or "0.3%".
std::string formatPercent(double fraction);

/// The share when the replay was first recorded, if a bless has changed it since.
std::optional<RejectedShare> originalShareIn(const Ending& ending);
/// Stores `share` as the original one, unless the replay has one already.
void keepOriginalShare(Ending& ending, RejectedShare share);

}  // namespace replay
