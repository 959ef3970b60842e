#include "record/script_feed.h"

#include <fmt/format.h>

#include "container/rollbacks.h"
#include "convert/formats.h"
#include "core/text.h"
#include "hosts/libretro/nes_movie.h"
#include "replay/edit.h"

namespace replay {

ScriptFeed::ScriptFeed(const RecordRequest& request, const ModelInfo& model, const std::string& rom)
    : request_(request) {
  ReadOptions options = request.scriptOptions;
  const Format* named = formatOfPath(request.script);
  // A script may be empty, or have any name.
  if (options.format.empty() && (named == nullptr || named->name == "jsonl")) {
    options.format = "jsonl";
  }
  if (!options.commandSchema) options.commandSchema = model.commandSchema;
  script_ = openReplay(request.script, options);
  isMovie_ = libretro::isNesMovieFor(header(), model);
  if (isMovie_) {
    script_ = libretro::playNesMovie(std::move(script_), model,
                                     request.playback.forceModel ? "" : rom, request.note);
  }
  script_ = makeSeekable(std::move(script_));
  if (header().model.commandSchema != model.commandSchema) target_ = model.commandSchema;
  while (const TickRecord* record = script_->next()) {
    if (!target_) continue;
    for (const Command& command : record->commands) {
      static_cast<void>(translate(*record, command.payload));
    }
  }
  isComplete_ = script_->ending().complete;
  if (end() != Tick() || !header().model.name.empty()) return;
  const Message empty = Message("the script is empty").about(request.script);
  if (!request.ticks) {
    throw Error(ErrorCode::BadInput, empty + "; add commands to it, or " + Remedy::SetTicks);
  }
  request.note(empty);
}

void ScriptFeed::checkRange(Tick first, Tick end) {
  if (end < first) {
    throw Error(ErrorCode::BadInput, request_.script,
                fmt::format("it ends before tick {}, where the game goes on; raise its ticks, or ",
                            first.value) +
                    Remedy::SetTicks);
  }
  std::int64_t count = 0;
  bool playsPredicted = false;
  script_->seek(header().firstTick);
  while (const TickRecord* record = script_->next()) {
    if (record->tick < first || record->tick >= end) {
      count += std::ssize(record->commands);
    } else if (isPredicted(*record) && !std::exchange(playsPredicted, true)) {
      request_.note(request_.script + ": " + describePredicted(record->tick) +
                    "; they are recorded as final");
    }
  }
  if (count == 0) return;
  request_.note(fmt::format("{}: left out {} outside ticks {} to {}", request_.script,
                            counted(count, "command"), first.value, end.value - 1));
}

void ScriptFeed::beforeTick(NextTick& next) {
  if (next.tick < header().firstTick || next.tick >= end()) {
    record_ = nullptr;
    return;
  }
  if (record_ == nullptr) script_->seek(next.tick);
  record_ = script_->next();
  next.microseconds = record_->microseconds;
  for (const auto& [source, payload] : record_->commands) {
    next.add(script_->sources()[source], target_ ? Bytes(translate(*record_, payload)) : payload);
  }
}

void ScriptFeed::afterTick(Recorder& recorder, const StepOutput& output) {
  if (record_ == nullptr) return;
  for (const Rejection& rejection : output.rejections) {
    if (rejection.command >= record_->commands.size() || ++rejected_ > 1) continue;
    firstRejection_ = fmt::format("tick {}: {}", record_->tick.value, rejection.reason);
  }
  for (const Marker& marker : record_->markers) {
    if (!marker.byModel) recorder.mark(marker);
  }
}

void ScriptFeed::noteRejections() const {
  if (rejected_ == 0) return;
  request_.note(fmt::format("{}: the game rejected {}, the first at {}", request_.script,
                            counted(rejected_, "command"), firstRejection_));
}

Buffer ScriptFeed::translate(const TickRecord& record, Bytes payload) const try {
  return target_.value_or(Schema()).fromJson(header().model.commandSchema.toJson(payload));
} catch (const Error& error) {
  throw error.at("the model cannot take this command").at(record.tick).in(script_->name());
}

}  // namespace replay
