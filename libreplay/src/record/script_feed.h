#pragma once

#include "record/record.h"

namespace replay {

/// The commands, tick lengths and people's markers of a script, or of any other replay. It has to
/// be the first feed, since it finds its rejections by position.
class ScriptFeed final : public Feed {
 public:
  /// Reads the request's script through, so that a fault in it shows before anything is recorded.
  /// Throws Error for a command that `model` cannot take, or a movie of another ROM than `rom`. It
  /// borrows the request.
  ScriptFeed(const RecordRequest& request, const ModelInfo& model, const std::string& rom);

  [[nodiscard]] const Header& header() const { return script_->header(); }
  /// One past its last tick.
  [[nodiscard]] Tick end() const { return header().firstTick + script_->tickCount().value_or(0); }
  [[nodiscard]] bool isComplete() const { return isComplete_; }
  /// Whether it is an FCEUX movie. Its config then sets the emulator up.
  [[nodiscard]] bool isMovie() const { return isMovie_; }

  /// Notes the commands that a recording of these ticks leaves out. Call it before the first tick.
  void checkRange(Tick first, Tick end);
  void beforeTick(NextTick& next) override;
  void afterTick(Recorder& recorder, const StepOutput& output) override;
  /// Notes how many of its commands the game has rejected, if any.
  void noteRejections() const;

 private:
  [[nodiscard]] Buffer translate(const TickRecord& record, Bytes payload) const;

  const RecordRequest& request_;
  std::unique_ptr<RecordReader> script_;
  /// The model's schema, where the script has another: commands then carry over by name.
  std::optional<Schema> target_;
  bool isMovie_ = false;
  bool isComplete_ = true;
  const TickRecord* record_ = nullptr;
  std::int64_t rejected_ = 0;
  std::string firstRejection_;
};

}  // namespace replay
