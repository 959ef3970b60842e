#pragma once

#include <vector>

#include "container/tick_buffer.h"
#include "replay/model.h"
#include "replay/stream.h"

namespace replay {

/// Reads ticks ahead of playback, and tells a model that wants to know of them.
class Lookahead {
 public:
  Lookahead(RecordReader& reader, Model& model)
      : reader_(reader), model_(model), most_(model.lookahead()) {}

  struct Step {
    const TickRecord* record = nullptr;  ///< Null at the end.
    std::span<const std::string> sources;
  };

  /// Reads no further ahead than `goal` or a keyframe, where the model's state may be wanted.
  Step next(Tick goal) {
    if (most_ > 1) return nextOfBatch(goal);
    const TickRecord* record = reader_.next();
    return {record, reader_.sources()};
  }
  /// Whether the model has been promised steps that it has not had.
  [[nodiscard]] bool isAhead() const { return handedOut_ < records_.size(); }
  /// After the reader has been moved.
  void forget();

 private:
  Step nextOfBatch(Tick goal);
  void readBatch(Tick goal);

  RecordReader& reader_;
  Model& model_;
  std::size_t most_;
  std::vector<TickBuffer> ticks_;
  std::vector<const TickRecord*> records_;
  std::vector<StepInput> inputs_;
  std::size_t handedOut_ = 0;
};

}  // namespace replay
