#pragma once

#include <functional>

#include "container/history_spans.h"
#include "container/record_kinds.h"
#include "container/rollbacks.h"
#include "edit/command_filter.h"
#include "edit/game_clock.h"

namespace replay {

/// What a replay holds. All but `ticks`, `duration`, `firstPredicted` and the ending is of the
/// selection only.
struct Summary {
  using Counts = std::map<std::string, std::int64_t, std::less<>>;
  static constexpr std::size_t mostMarkers = 10'000;
  static constexpr GameTime momentLength = std::chrono::seconds(10);
  /// The length of a moment in a replay with no game time.
  static constexpr std::int64_t momentTicks = 100;

  struct Source {
    std::string name;
    std::int64_t commands = 0;
    std::int64_t rejected = 0;
  };
  struct TimedMarker {
    Tick tick;
    GameTime time;
    GameTime end;  ///< When its tick is over.
    Marker marker;
  };
  struct Moment {
    Tick from;
    Tick to;
    GameTime time;  ///< When the tick `from` starts.
    GameTime end;   ///< When that tick is over.
    std::int64_t commands = 0;
  };

  std::int64_t ticks = 0;
  std::optional<GameTime> duration;
  GameTime selectedDuration{};
  std::int64_t commands = 0;
  std::int64_t rejected = 0;
  std::vector<Source> sources;
  Counts kinds;
  Counts hashes;  ///< By channel.
  RecordCounts records;
  HistorySpans history;
  RollbackCounts rollbacks;
  std::optional<Tick> firstPredicted;
  std::int64_t attachments = 0;  ///< These include the header's and the ending's.
  std::vector<TimedMarker> markers;
  std::vector<Moment> busiest;  ///< The busiest first.
  ExpressionCheck expression;
};

/// Reads from the first tick to the end. `onTick` is shown each tick, selected or not.
Summary summarise(RecordReader& reader, const Selection& selection = {},
                  const std::function<void(const TickRecord&)>& onTick = {});

}  // namespace replay
