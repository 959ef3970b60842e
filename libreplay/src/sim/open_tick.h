#pragma once

#include "container/record_checks.h"
#include "sim/tick_writer.h"

namespace replay {

/// A Recorder's most recent tick. Each function that adds to it checks the addition first, and
/// throws Error with the file and the tick.
class OpenTick {
 public:
  /// It borrows all three.
  OpenTick(const std::string& name, TickWriter& writer, RecorderOutput& output)
      : name_(name), writer_(writer), output_(output) {}

  /// Takes the contents of `next`, which has used up `budget`, and leaves it memory to reuse.
  void open(TickBuffer& next, TickBudget budget);
  /// Returns the tick, to which nothing can be added from now on. Null if none is open.
  PlayedTick* close() { return std::exchange(isOpen_, false) ? &play_ : nullptr; }
  [[nodiscard]] bool isOpen() const { return isOpen_; }
  [[nodiscard]] PlayedTick& play() { return play_; }

  /// Whether the tick ends an interval of that many ticks, in a recording that still goes on.
  [[nodiscard]] bool isDue(std::int64_t interval) const {
    return isOpen_ && interval != 0 && (play_.tick.value + 1) % interval == 0 &&
           !output_.hasStopped();
  }
  [[nodiscard]] bool wantsKeyframe(std::int64_t interval) const {
    return (isDue(interval) && !output_.isBusy()) ||
           (isDue(1) && writer_.needsKeyframeAt(play_.tick));
  }

  void setHash(GameHash hash) { play_.hash = hash; }
  void addHash(std::string_view channel, Bytes value, bool byModel);
  void reject(std::size_t command, std::string reason);
  void mark(Marker marker);
  void attach(Attachment attachment);
  void setKeyframe(Keyframe keyframe);
  void copyKeyframe(std::optional<Bytes> save, std::optional<Bytes> view);
  void setView(ViewSource source, Bytes view);

 private:
  template <typename Change>
  void amend(Change change);

  const std::string& name_;
  TickWriter& writer_;
  RecorderOutput& output_;
  PlayedTick play_;
  TickBudget budget_;
  bool isOpen_ = false;
};

}  // namespace replay
