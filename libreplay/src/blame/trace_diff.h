#pragma once

#include <array>

#include "blame/lead.h"
#include "blame/source_match.h"

namespace replay {

/// Where the traces of one tick on two builds differ. It borrows the traces.
class TraceDiff {
 public:
  /// One build's trace, with what the comparison has found out about it.
  struct Run {
    const GameTrace& trace;
    std::vector<SourcePlace> places;       ///< By frame.
    std::vector<std::uint64_t> placeKeys;  ///< By frame. Both builds give one line the same key.
    std::vector<std::uint64_t> pathKeys;   ///< By frame: its line, and those of its callers.
    std::vector<std::uint64_t> eventKeys;  ///< By event.
    std::vector<std::size_t> times;        ///< By event, on a clock that both runs share.
    std::vector<bool> isMatched;           ///< By event: the other build did just the same.
  };

  struct Difference {
    Lead::Kind kind = Lead::Kind::Value;
    std::size_t time = 0;
    Side side = Now;        ///< The build whose event it is.
    std::size_t event = 0;  ///< The event that shows it.
    std::size_t frame = 0;  ///< The place to look at, which may be a caller or an earlier line.
    std::optional<std::size_t> counterpart;  ///< The other build's event at the same place.
    /// The other build gives the same values, or runs the same line, nearby. At a place that both
    /// have always run alike, even that may matter.
    bool isSlight = false;
    /// How often the place ran alike in both builds. Nothing if it has differed before.
    std::optional<std::size_t> agreements;
  };

  TraceDiff(const GameTrace& before, const GameTrace& now, const SourceMatch& sources);

  [[nodiscard]] const GameTrace::Event& eventOf(const Difference& difference) const {
    return runs[difference.side].trace.events[difference.event];
  }
  [[nodiscard]] const SourcePlace& placeOf(const Difference& difference) const {
    return runs[difference.side].places[difference.frame];
  }
  [[nodiscard]] std::uint64_t placeKeyOf(const Difference& difference) const {
    return runs[difference.side].placeKeys[difference.frame];
  }

  std::array<Run, 2> runs;  ///< By side.
  bool knowsChange;         ///< See SourceMatch.
  /// In the order of time. What is only done in another order is left out.
  std::vector<Difference> differences;
  /// The first write that gives one of the request's fields a value that the other build does not.
  std::optional<Difference> fieldWrite;

 private:
  /// The events of each side between two matches.
  struct Gap {
    std::array<std::size_t, 2> begin;
    std::array<std::size_t, 2> end;
  };

  /// What the other build did around one event.
  struct Surroundings {
    bool hasEvent = false;  ///< It did just the same, in another order.
    bool hasPlace = false;  ///< It ran the same line.
    bool isOnlyMoved =
        false;               ///< The same write has another stack, as after a new helper function.
    bool hasValues = false;  ///< It gave all of the event's values.
    std::optional<std::size_t> counterpart;
  };

  void explain(const Gap& gap);
  [[nodiscard]] Surroundings surroundingsOf(Side side, std::size_t event, std::size_t near) const;
  [[nodiscard]] std::optional<Difference> differenceAt(Side side, std::size_t event,
                                                       const Gap& gap) const;
  [[nodiscard]] std::size_t partingFrame(Side side, std::size_t event, std::size_t near) const;
  [[nodiscard]] std::size_t partingCall(Side side, std::size_t event, std::size_t near) const;
  void dropUncovered(bool (*isOfKind)(const GameTrace::Event&));
  void findFieldWrite();
  void countAgreements();
};

inline Side otherThan(Side side) { return side == Now ? Before : Now; }

}  // namespace replay
