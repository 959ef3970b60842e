#pragma once

// Turns the differences of single ticks into those of a whole replay. Commands that are the same
// but come some ticks later differ in two ticks each, and here become one difference in all.

#include <deque>
#include <map>
#include <set>

#include "edit/command_diff.h"

namespace replay {

/// It holds a bounded window of commands, and so finds no shift over more than some 30,000 of them.
/// It borrows its arguments.
class ShiftFinder {
 public:
  ShiftFinder(const RecordReader& a, const RecordReader& b, CommandDifferences& into);

  /// Call this for every tick in order. A record is null where that replay lacks the tick.
  void add(const TickRecord* a, const TickRecord* b, std::span<const TickDifference> differences);
  void finish() { settle(true); }

 private:
  struct Entry {
    KeptCommand command;
    std::uint64_t key = 0;
    bool isUnmatched = false;  // The other replay does not have it in this tick.
    std::int64_t shift = 0;    // Set once a shift explains it.
  };
  struct Side {
    const RecordReader& reader;
    std::deque<Entry> window;
  };
  struct Pending {
    Tick tick;
    Entry* a;
    Entry* b;
  };
  using Entries = std::vector<Entry*>;

  Entries keep(Side& side, const TickRecord* record, bool isAlone);
  void settle(bool isLast);
  void findShifts(const Entries& a, const Entries& b);
  void addShift(std::span<Entry* const> a, std::span<Entry* const> b);
  void report(const KeptCommand* a, const KeptCommand* b);
  void forgetBefore(Tick tick);

  Side a_;
  Side b_;
  CommandDifferences& into_;
  bool comparesBytes_;
  Fingerprinter fingerprintOf_;
  std::deque<Pending> pending_;
  std::size_t bytes_ = 0;
  bool hasGivenUp_ = false;
  std::size_t explained_ = 0;
  std::map<std::int64_t, CommandDifference> shifts_;
  std::set<std::pair<std::int64_t, std::string>> shiftedSources_;  // Those that shifts_ lists.
};

}  // namespace replay
