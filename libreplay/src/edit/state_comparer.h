#pragma once

// Finds where the states of two replays part, from their hashes, history and keyframes.

#include <map>
#include <memory>

#include "container/history.h"
#include "edit/pair_diff.h"
#include "edit/recent_hashes.h"

namespace replay {

/// Follows the states of one replay. Any number of comparers can share it.
class StateTrail {
 public:
  /// Borrows the schema.
  explicit StateTrail(const Schema& schema) : schema_(&schema) {}

  /// Give it every tick in turn. It borrows the record until the next call.
  void add(const TickRecord& record) {
    record_ = &record;
    views_.add(record);
    hashes_.add(record);
    kept_.reset();
  }

  [[nodiscard]] const Schema& schema() const { return *schema_; }
  [[nodiscard]] const TickRecord& record() const { return *record_; }
  [[nodiscard]] const RecentHashes& hashes() const { return hashes_; }
  [[nodiscard]] bool hasView() const { return record_->keyframe != nullptr || views_.hasView(); }
  /// These two need hasView(), and throw Error if the history is damaged.
  Bytes view();
  std::shared_ptr<const Buffer> keptView();

 private:
  const Schema* schema_;
  const TickRecord* record_ = nullptr;
  ViewTracker views_;
  RecentHashes hashes_;
  std::shared_ptr<const Buffer> kept_;
};

/// How far states are known to agree. A hash vouches only for its own channel.
struct StateAgreement {
  /// For a tick that two replays have exactly alike.
  void addAlike(const TickRecord& record);
  void addHash(std::string_view channel, Tick tick);
  /// Takes the later tick in each channel, and the sum of the hashes.
  void merge(const StateAgreement& other);
  /// The latest tick of any channel, or of the views.
  [[nodiscard]] std::optional<Tick> latest() const;

  std::int64_t hashes = 0;
  std::optional<Tick> inDefault;
  std::optional<Tick> inViews;
  std::map<std::string, Tick, std::less<>> inChannels;
};

class StateComparer {
 public:
  /// Call this for each tick that both have, unless it goes to addAlike(). Throws Error.
  void compare(StateTrail& a, StateTrail& b);
  /// Takes in ticks that the two have exactly alike.
  void addAlike(const StateAgreement& ticks);
  /// Call this after the last tick.
  void finish();

  [[nodiscard]] std::optional<Tick> firstDifferentTick() const { return firstTick_; }
  [[nodiscard]] std::optional<Tick> lastAgreeingTick() const { return lastAgreeingTick_; }
  [[nodiscard]] std::optional<Tick> fieldsTick() const {
    return views_ ? std::optional(views_->tick) : std::nullopt;
  }
  /// Whether later ticks can add nothing.
  [[nodiscard]] bool isDone() const { return firstTick_ && views_; }
  [[nodiscard]] const StateAgreement& agreement() const { return agreement_; }

  /// Sets the ticks, the channels and the count of hashes.
  void describeTicks(PairDiff& into) const;
  /// Sets the fields, which can be slow. With `swapsSides`, its second replay is their side `a`.
  void describeFields(PairDiff& into, bool swapsSides = false) const;

 private:
  struct KeptViews {
    Tick tick;
    FieldSource source;
    std::array<const Schema*, 2> schemas;
    std::array<std::shared_ptr<const Buffer>, 2> bytes;
  };

  static KeptViews keep(StateTrail& a, StateTrail& b);
  void compareHashes(const StateTrail& a, const StateTrail& b);
  void compareViews(StateTrail& a, StateTrail& b);

  StateAgreement agreement_;
  std::optional<Tick> lastHashTick_;  // The last tick at which all hashes agreed.
  std::optional<Tick> firstTick_;
  std::optional<Tick> lastAgreeingTick_;
  bool defaultDiffers_ = false;
  std::vector<std::string> channels_;
  std::optional<KeptViews> views_;
  std::optional<KeptViews> unhashed_;  // The first views that differ while the hashes agree.
};

}  // namespace replay
