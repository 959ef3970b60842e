#include "cli/recording/script_feed.h"

#include <fmt/format.h>

#include "cli/options/input.h"
#include "replay/edit.h"

namespace replay::cli {

std::unique_ptr<RecordReader> readScript(const std::string& path, ReadOptions options,
                                         const ModelInfo& model) {
  const Format* named = formatOfPath(path);
  // A script may be empty, or have any name.
  if (options.format.empty() && (named == nullptr || named->name == "jsonl")) {
    options.format = "jsonl";
  }
  if (!options.commandSchema) options.commandSchema = model.commandSchema;
  return openReplay(path, options);
}

ScriptFeed::ScriptFeed(std::unique_ptr<RecordReader> script, const ModelInfo& model)
    : script_(makeSeekable(std::move(script))) {
  if (header().model.commandSchema != model.commandSchema) target_ = model.commandSchema;
  while (const TickRecord* record = script_->next()) {
    if (!target_) continue;
    for (const Command& command : record->commands) {
      static_cast<void>(translate(*record, command.payload));
    }
  }
  isComplete_ = script_->ending().complete;
}

std::int64_t ScriptFeed::commandsOutside(Tick first, Tick end) {
  std::int64_t count = 0;
  script_->seek(header().firstTick);
  while (const TickRecord* record = script_->next()) {
    if (record->tick < first || record->tick >= end) count += std::ssize(record->commands);
  }
  return count;
}

void ScriptFeed::beforeTick(Recorder& recorder, std::optional<std::uint32_t>& microseconds) {
  const Tick tick = recorder.nextTick();
  if (tick < header().firstTick || tick >= end()) {
    record_ = nullptr;
    return;
  }
  if (record_ == nullptr) script_->seek(tick);
  record_ = script_->next();
  microseconds = record_->microseconds;
  for (const Command& command : record_->commands) {
    const SourceId source = recorder.source(script_->sources()[command.source]);
    if (target_) {
      recorder.add(source, translate(*record_, command.payload));
    } else {
      recorder.add(source, command.payload);
    }
  }
}

void ScriptFeed::afterTick(Recorder& recorder, const StepOutput& output) {
  if (record_ == nullptr) return;
  // A script's commands come first in their tick.
  for (const Rejection& rejection : output.rejections) {
    if (rejection.command >= record_->commands.size() || ++rejected_ > 1) continue;
    firstRejection_ = fmt::format("tick {}: {}", record_->tick.value, rejection.reason);
  }
  for (const Marker& marker : record_->markers) {
    if (!marker.byModel) recorder.mark(marker);
  }
}

Buffer ScriptFeed::translate(const TickRecord& record, Bytes payload) const try {
  return target_.value_or(Schema()).fromJson(header().model.commandSchema.toJson(payload));
} catch (const Error& error) {
  throw error.at(fmt::format("{}: tick {}: the model cannot take this command", script_->name(),
                             record.tick.value));
}

}  // namespace replay::cli
