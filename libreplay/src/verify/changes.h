#pragma once

// How a replay's new outcomes differ from the recorded ones.

#include <deque>
#include <map>

#include "verify/rejected_share.h"
#include "verify/rerun.h"

namespace replay {

/// One occurrence of a marker of the game's. A tick is empty on the side that lacks it.
struct MarkerMove {
  std::string name;
  std::optional<Tick> was;
  std::optional<Tick> now;
};

struct Changes {
  static constexpr std::size_t mostMarkerMoves = 100;

  std::int64_t ticks = 0;
  bool hadHashes = false;
  bool header = false;            ///< The config, the state's schema or the game's identity.
  std::optional<Tick> firstTick;  ///< The first with any change.
  std::optional<Tick> firstDivergentTick;  ///< As verify() would find it in hashes and rejections.
  std::int64_t hashes = 0;
  std::int64_t keyframes = 0;
  std::int64_t markers = 0;  ///< Ticks whose markers by the model differ.
  std::int64_t nowRejected = 0;
  std::int64_t nowAccepted = 0;
  std::int64_t reworded = 0;  ///< Rejections with another reason.
  std::optional<ShownCommand> firstNowRejected;
  /// At the first keyframe that differs. `a` is the recording's.
  FieldDifferences fields;
  std::optional<Tick> fieldsTick;
  std::int64_t history = 0;        ///< Ticks whose history was added or differs.
  std::int64_t channelHashes = 0;  ///< Ticks in which a named channel's hash was added or differs.

  bool form = false;  ///< Hashes, keyframes or history were added or dropped, as was asked for.
  std::vector<MarkerMove> markerMoves;
  FieldDifferences finalState;  ///< If the last tick has a keyframe on both sides.
  RejectedShare rejectedBefore;
  RejectedShare rejectedNow;
  /// The first field to differ, without its ids: `workers[].x`. Empty if none is known.
  std::string cause;
  bool causeIsExact = false;  ///< Otherwise it is a suspect, or from a later keyframe.

  [[nodiscard]] bool any() const { return header || firstTick || form; }
};

/// Adds up how the ticks of a Rerun differ from their originals. It borrows its arguments.
class ChangeCounter {
 public:
  ChangeCounter(const RecordReader& original, const Rerun& rerun, Changes& changes)
      : original_(original), rerun_(rerun), changes_(changes) {}

  /// Throws Error (Unsupported) if the game can no longer give what the replay has.
  void add(const TickRecord& now);
  void finish();

 private:
  /// The ticks of one name's markers that have no partner on the other side yet.
  struct Unpaired {
    std::deque<Tick> was;
    std::deque<Tick> now;
  };

  void count(std::int64_t& counter);
  void addHashes(const TickRecord& was, const TickRecord& now);
  void addHistory(const TickRecord& was, const TickRecord& now);
  void addMarkers(const TickRecord& was, const TickRecord& now);
  void addKeyframe(const Keyframe* was, const Keyframe* now);
  void addRejections(const TickRecord& was, const TickRecord& now);
  void addMove(MarkerMove move);

  const RecordReader& original_;
  const Rerun& rerun_;
  Changes& changes_;
  Tick tick_;
  ViewTracker oldViews_;
  ViewTracker newViews_;
  std::map<std::string, Unpaired> markers_;
};

}  // namespace replay
