#pragma once

#include "container/history.h"
#include "container/history_spans.h"
#include "edit/filter_reader.h"
#include "replay/edit.h"
#include "sim/comparison.h"
#include "verify/hash_variation.h"
#include "verify/result.h"

namespace replay {

struct RerunOptions {
  enum class Hashes {
    EveryTick,       ///< A whole hash at every tick, to compare another run with.
    AsRecorded,      ///< Where the original has them, and as wide; at every tick after its last.
    AsNewRecording,  ///< Hashes and keyframes where a Recorder would put them.
    Lean,            ///< No keyframes, and few hashes that each cover the ticks since the last.
  };
  static constexpr std::int64_t leanHashInterval = 32;

  PlaybackOptions playback;
  Hashes hashes = Hashes::EveryTick;
  /// The last tick to play; later ones are passed on unchanged. AsNewRecording gives it a keyframe.
  Tick last = never;
  HistorySpans history;  ///< The ticks that get history. Any that the others had is dropped.
  StepWatcher* watcher = nullptr;
  /// AsRecorded hashes every tick after this one, which has the original's last hash.
  Tick lastHashed = never;
  /// Up to this tick AsRecorded gives hashes that cover spans, as a lean original has them.
  Tick lastSpan{INT64_MIN};
  /// The ticks before this one keep their recorded outcomes.
  Tick renewsFrom{INT64_MIN};
};

/// A replay's commands, with the hashes, keyframes, rejections and markers that a model gives them
/// now. Each next() plays a tick. After a crash or a hang the remaining ticks are passed on
/// unchanged. It borrows the reader and the model.
class Rerun final : public FilterReader {
 public:
  /// Starts the model. Throws Error (Incompatible), as next() does for a state that is too large.
  Rerun(RecordReader& original, Model& model, const RerunOptions& options);

  const TickRecord* next() override;
  [[nodiscard]] std::span<const std::string> sources() const override {
    return simulation_.sources();
  }

  /// The original of the tick that next() returned last.
  [[nodiscard]] const TickRecord& recorded() const { return *simulation_.record(); }
  /// How the model has compared with the original so far.
  [[nodiscard]] const Agreement& agreement() const { return comparison_.agreement(); }

  [[nodiscard]] const RerunOptions& options() const { return options_; }
  /// How the original's hashes of that tick compare with the model's.
  [[nodiscard]] const HashChecker::Finding& recordedHashes() const { return *recordedHashes_; }
  /// The recorded channels that the model has given hashes for.
  [[nodiscard]] const auto& renewedChannels() const { return hashChecker_.sharedChannels(); }
  [[nodiscard]] const HashVariation& variation() const { return variation_; }

  Tick pauseAt = never;         ///< See Simulation::step().
  CheckResult crash;            ///< Or hang. Ok if there was none.
  CheckResult brokenInvariant;  ///< The first. Ok if there was none.

 private:
  [[nodiscard]] Tick nextNewKeyframe(Tick from) const;
  [[nodiscard]] std::size_t hashWidthFor(const TickRecord& record, bool getsKeyframe) const;
  void setHashes(const TickRecord& record, std::size_t width);
  void setHistory();
  const TickRecord& withOutcomes(const TickRecord& record);

  RerunOptions options_;
  Simulation simulation_;
  Comparison comparison_;
  HashChecker hashChecker_;  // Unlike the comparison's, it goes on after a divergence.
  const HashChecker::Finding* recordedHashes_ = nullptr;
  HashVariation variation_;
  SpanHasher span_;
  HistoryEncoder history_{Schema()};
  Buffer spareView_;
  TickBuffer tick_;
};

/// rehash(), with history at these ticks whatever `options` say.
std::unique_ptr<RecordReader> rehash(RecordReader& reader, Model& model,
                                     const RehashOptions& options, HistorySpans history);

}  // namespace replay
