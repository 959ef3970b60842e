#pragma once

#include "blame/definitions.h"
#include "blame/parting.h"

namespace replay {

/// A line that the change between the builds touched, and that ran before some difference.
struct ChangedLine {
  Side side = Now;
  std::size_t frame = 0;
  std::size_t time = 0;      ///< When it ran last.
  bool ranAsBefore = false;  ///< It then gave the same values in both builds.
  bool isUnderWay = false;   ///< The difference arises in it, or in a call that it makes.
  std::size_t firstTime = SIZE_MAX;
  bool gaveOtherValues = false;
  /// It and its calls wrote something, and only what the other build wrote, as a new helper does.
  bool wroteAsBefore = false;
  const TraceDiff::Difference* surprise = nullptr;
  /// If set, it is this that changed, and the frame's line uses it.
  std::optional<Definition> definition;
  /// If set, it is this that changed. It has no code of its own, and lies beside the frame's line.
  std::optional<SourcePlace> beside;
  double doubt = 0;  ///< How unlikely it is to have caused that difference.
};

/// Those that may explain a difference at the time `end`. They borrow from `diff`.
std::vector<ChangedLine> changedLinesBefore(std::size_t end, const TraceDiff& diff,
                                            const SourceMatch& sources,
                                            const AgreeingTick& agreeing);

}  // namespace replay
