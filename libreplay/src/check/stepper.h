#pragma once

#include "check/finding.h"
#include "replay/playback.h"
#include "sim/lookahead.h"

namespace replay {

/// All that two runs are compared by, at one tick.
struct Snapshot {
  Tick tick;
  std::uint64_t hash = 0;
  std::vector<Rejection> rejections;
  /// The model had been promised later ticks, so it could not be asked for its view.
  bool wasAhead = false;
  std::optional<Buffer> view;
  Schema schema;
};

auto partsOf(Is<Rejection> auto& it) { return std::tie(it.command, it.reason); }
auto partsOf(Is<Snapshot> auto& it) {
  return std::tie(it.tick, it.hash, it.rejections, it.wasAhead, it.view, it.schema);
}

/// How two runs differ at that tick; Ok if they do not.
Finding differenceOf(const Snapshot& a, const Snapshot& b);

/// Drives a model with a replay's commands, and ignores what the replay says came of them.
class Stepper {
 public:
  /// Starts the model. Throws Error (Incompatible).
  Stepper(RecordReader& reader, Model& model, const PlaybackOptions& options);

  /// Null at the end. The model may be asked for its state at `goal` and at any tick after it.
  const TickRecord* step(Tick goal);
  void stepTo(Tick goal);

  [[nodiscard]] const StepOutput& output() const { return output_; }
  [[nodiscard]] std::span<const std::string> sources() const { return sources_; }
  [[nodiscard]] std::uint64_t hash() const { return hash_; }
  /// The hash, and which commands were rejected.
  [[nodiscard]] std::uint64_t digest() const;
  [[nodiscard]] Snapshot snapshot();

 private:
  Model& model_;
  Lookahead ahead_;
  Tick tick_;
  std::span<const std::string> sources_;
  StepOutput output_;
  std::uint64_t hash_ = 0;
};

}  // namespace replay
