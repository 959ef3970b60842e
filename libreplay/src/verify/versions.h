#pragma once

#include "verify/compare_runs.h"

namespace replay {

/// The version of the game that recorded a replay, and of the one that played it. Each is unset if
/// the check did not get far enough to learn it.
struct Versions {
  std::optional<std::string> recorded;
  std::optional<std::string> model;

  [[nodiscard]] bool differ() const { return recorded && model && recorded != model; }
};

/// The same game, whose first instance gives `versions` its version and then calls `onKnown`. That
/// is before it plays, so a crash cannot lose it. It borrows `versions`.
ModelFactory notingVersion(ModelFactory game, Versions& versions,
                           const std::function<void()>& onKnown = {});
Build notingVersion(const Build& build, Versions& versions, const std::function<void()>& onKnown);

}  // namespace replay
