#pragma once

#include "container/rollbacks.h"
#include "container/source_list.h"
#include "container/tick_buffer.h"
#include "replay/model.h"

namespace replay {

/// Puts a model through discarded plays and their loads. It borrows the model.
class RollbackPlayer {
 public:
  explicit RollbackPlayer(Model& model) : model_(model) {}

  /// The model must be just before `tick`, and `sources` are those that joined earlier. Returns
  /// false if the model turns out to have no save or no load. Throws what the model throws.
  [[nodiscard]] bool play(const DiscardedPlays& plays, Tick tick,
                          std::span<const std::string> sources);

  std::int64_t loads = 0;
  std::optional<Tick> playing;  ///< The tick of the play that is under way, or that threw.
  /// The first invariant that the last call broke, and the tick of that play.
  std::optional<std::pair<std::string, Tick>> brokenInvariant;

 private:
  using Steps = std::span<const DiscardedPlays::Step>;

  void playRun(Steps run);
  bool load(Bytes save);
  SourceId idOf(std::string_view source);

  Model& model_;
  SourceList sources_;
  std::size_t knownSources_ = 0;  // The first of sources_, which are the replay's own.
  std::vector<Buffer> saves_;     // By their distance from the tick.
  std::vector<TickBuffer> ticks_;
  std::vector<StepInput> inputs_;
  StepOutput output_;
};

}  // namespace replay
