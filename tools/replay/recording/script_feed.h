#pragma once

#include "cli/recording/feed.h"
#include "convert/format.h"

namespace replay::cli {

/// Opens `path` as a script for `model`.
std::unique_ptr<RecordReader> readScript(const std::string& path, ReadOptions options,
                                         const ModelInfo& model);

/// The commands, tick lengths and people's markers of a script, or of any other replay.
class ScriptFeed final : public Feed {
 public:
  /// Reads the script through, so that a fault in it shows before anything is recorded. Throws
  /// Error for a command that `model` cannot take.
  ScriptFeed(std::unique_ptr<RecordReader> script, const ModelInfo& model);

  [[nodiscard]] const Header& header() const { return script_->header(); }
  /// One past its last tick.
  [[nodiscard]] Tick end() const { return header().firstTick + script_->tickCount().value_or(0); }
  /// Whether it has neither a header nor a tick, as an empty file has.
  [[nodiscard]] bool isEmpty() const { return end() == Tick() && header().model.name.empty(); }
  [[nodiscard]] bool isComplete() const { return isComplete_; }
  /// How many of its commands lie before `first`, or from `end` on. Call it before the first tick.
  [[nodiscard]] std::int64_t commandsOutside(Tick first, Tick end);

  /// How many of its commands the game has rejected, and where and why it did so first.
  [[nodiscard]] std::int64_t rejected() const { return rejected_; }
  [[nodiscard]] const std::string& firstRejection() const { return firstRejection_; }

  void beforeTick(Recorder& recorder, std::optional<std::uint32_t>& microseconds) override;
  void afterTick(Recorder& recorder, const StepOutput& output) override;

 private:
  [[nodiscard]] Buffer translate(const TickRecord& record, Bytes payload) const;

  std::unique_ptr<RecordReader> script_;
  /// The model's schema, where the script has another: commands then carry over by name.
  std::optional<Schema> target_;
  bool isComplete_ = true;
  const TickRecord* record_ = nullptr;
  std::int64_t rejected_ = 0;
  std::string firstRejection_;
};

}  // namespace replay::cli
