#pragma once

#include "container/source_list.h"

namespace replay {

/// The sources of a recording: those that have joined, and those that wait for their tick. A rewind
/// can take a join back, but never changes an id that the game was given.
class LiveSources {
 public:
  explicit LiveSources(const Header& header)
      : known_(header.sources),
        joined_(header.sources),
        ticks_(joined_.size(), header.firstTick - 1) {}

  [[nodiscard]] std::optional<SourceId> find(std::string_view name) const {
    return known_.find(name);
  }
  [[nodiscard]] std::size_t size() const { return known_.size(); }
  /// Adds a source that joins at `tick`. Throws as SourceList::add() does.
  SourceId add(const std::string& name, Tick tick) {
    const SourceId id = known_.add(name);
    ticks_.push_back(tick);
    return id;
  }
  /// Forgets all but the first `count`, which include those that have joined.
  void truncate(std::size_t count) {
    known_.truncate(count);
    ticks_.resize(count);
  }
  /// No rewind will forget the sources up to `id`.
  void keep(SourceId id) { kept_ = std::max<std::size_t>(kept_, id + 1); }
  /// A source that waits for a later tick joins with its command.
  void use(SourceId id, Tick tick) { ticks_[id] = std::min(ticks_[id], tick); }

  /// The sources that join at `tick`. Ids have no gaps, so one may bring earlier ones along.
  [[nodiscard]] std::span<const std::string> dueAt(Tick tick) const {
    std::size_t end = size();
    while (end > joined_.size() && ticks_[end - 1] > tick) --end;
    return known_.names().subspan(joined_.size(), end - joined_.size());
  }
  void admit(Tick tick) {
    for (const std::string& name : dueAt(tick)) {
      ticks_[joined_.size()] = tick;
      joined_.push_back(name);
    }
  }
  void rewind(Tick next) {
    while (!joined_.empty() && ticks_[joined_.size() - 1] >= next) joined_.pop_back();
    truncate(std::max(joined_.size(), kept_));
  }

  /// These stay in place while a game that reads them adds another.
  [[nodiscard]] std::span<const std::string> joined() const { return joined_; }
  [[nodiscard]] std::span<const std::string> all() const { return known_.names(); }

 private:
  SourceList known_;
  std::vector<std::string> joined_;
  std::vector<Tick> ticks_;  // By id: when it joined, or is to.
  std::size_t kept_ = 0;
};

}  // namespace replay
