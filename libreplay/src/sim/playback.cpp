#include "replay/playback.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/tick_range.h"
#include "core/text.h"
#include "sim/lookahead.h"
#include "sim/model_fit.h"
#include "sim/states.h"

namespace replay {

class Playback::Impl {
 public:
  Impl(RecordReader& reader, Model& model, PlaybackOptions options)
      : reader_(reader), model_(model), options_(std::move(options)), ahead_(reader, model) {
    try {
      if (!options_.forceModel) requireFit(reader.header().model, model.info());
      restart();
    } catch (const Error& error) {
      throw error.at(reader.name());
    }
  }

  const TickRecord* step(Tick goal) {
    const auto [record, sources] = ahead_.next(goal);
    if (record == nullptr) return nullptr;
    tick = record->tick;
    output.clear();
    model_.step({tick, record->commands, sources, record->microseconds}, output);
    if (!agreement.firstDivergentTick) {
      if (!record->rejections.empty() || !output.rejections.empty()) compareRejections(*record);
      compareHashes(*record);
    }
    return record;
  }

  void seek(Tick target) {
    const Tick first = reader_.header().firstTick;
    const auto count = reader_.tickCount();
    if (target < first - 1 || (count && target >= first + *count)) {
      throw outsideReplay(reader_.name(), target, first, first + count.value_or(0));
    }
    const bool canGoOn = target >= tick && !ahead_.isAhead() && !agreement.firstDivergentTick;
    const auto keyframe = reader_.keyframeAtOrBefore(target);
    if (keyframe && (!canGoOn || *keyframe > tick)) {
      if (loadKeyframe(*keyframe) && playTo(target)) return;
      // Keyframes are derived data: the commands may still give the state that they do not.
      restart();
    } else if (!canGoOn) {
      restart();
    }
    playTo(target);
    requireAgreement(reader_.name(), agreement);
  }

  Tick tick;
  StepOutput output;
  Agreement agreement;

 private:
  void restart() {
    if (reader_.canSeek() && started_) reader_.seek(reader_.header().firstTick);
    if (!reader_.canSeek() && started_) {
      throw Error(ErrorCode::Unsupported, reader_.name() + ": a pipe cannot go back; use a file");
    }
    started_ = true;
    startModel(model_, reader_.header(), options_.config);
    resumeAt(reader_.header().firstTick - 1);
  }

  void resumeAt(Tick at) {
    tick = at;
    ahead_.forget();
    output.clear();
    agreement = {};
    newRejection_.reset();
  }

  bool loadKeyframe(Tick at) {
    reader_.seek(at);
    const TickRecord* record = reader_.next();
    if (record == nullptr || record->keyframe == nullptr) return false;
    try {
      if (!model_.load(record->keyframe->save)) return false;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::Crashed || error.code() == ErrorCode::Timeout) throw;
      return false;
    }
    resumeAt(at);
    compareHashes(*record);
    return true;
  }

  /// False if the model parts from the recording on the way.
  bool playTo(Tick target) {
    while (tick < target && !agreement.firstDivergentTick) {
      if (step(target) == nullptr) {
        throw outsideReplay(reader_.name(), target, reader_.header().firstTick, tick + 1);
      }
    }
    return !agreement.firstDivergentTick;
  }

  // Reasons are not compared: rewording one changes nothing in the game.
  void compareRejections(const TickRecord& record) {
    const auto [recorded, now] = std::ranges::mismatch(record.rejections, output.rejections, {},
                                                       &Rejection::command, &Rejection::command);
    const bool hasRecorded = recorded != record.rejections.end();
    const bool hasNow = now != output.rejections.end();
    if (hasNow && (!hasRecorded || now->command < recorded->command)) {
      if (newRejection_) return;
      newRejection_ = {tick, fmt::format("command {} was accepted, and is now rejected ({})",
                                         now->command, now->reason)};
    } else if (hasRecorded) {
      diverge(fmt::format("command {} was rejected ({}), and is now accepted", recorded->command,
                          recorded->reason));
    }
  }

  void compareHashes(const TickRecord& record) {
    for (const Hash& recorded : record.hashes) {
      if (!recorded.channel.empty() || agreement.firstDivergentTick) continue;
      ++agreement.hashesChecked;
      const std::uint64_t hash = model_.hash();
      std::uint64_t stored = 0;
      for (const std::uint8_t byte : recorded.value) stored = stored << 8 | byte;
      const std::size_t width = std::clamp<std::size_t>(recorded.value.size(), 1, sizeof hash);
      if (stored == hash >> (64 - 8 * width) && !newRejection_) {
        agreement.lastAgreeingTick = tick;
      } else {
        diverge(fmt::format("the hash was {}, and is now {}", toHex(recorded.value),
                            toHex(Bytes(hashBytes(hash)).first(width))));
      }
    }
  }

  void diverge(std::string cause) {
    std::tie(agreement.firstDivergentTick, agreement.cause) =
        newRejection_.value_or(std::pair(tick, std::move(cause)));
  }

  RecordReader& reader_;
  Model& model_;
  PlaybackOptions options_;
  Lookahead ahead_;
  bool started_ = false;
  // It counts only once a hash follows. Until then the recording may simply have no outcomes, as
  // a script or the last tick before a crash has none.
  std::optional<std::pair<Tick, std::string>> newRejection_;
};

Playback::Playback(RecordReader& reader, Model& model, PlaybackOptions options)
    : impl_(std::make_unique<Impl>(reader, model, std::move(options))) {}
Playback::Playback(Playback&&) noexcept = default;
Playback& Playback::operator=(Playback&&) noexcept = default;
Playback::~Playback() = default;

const TickRecord* Playback::step() { return impl_->step(impl_->tick + 1); }
const TickRecord* Playback::stepToward(Tick goal) { return impl_->step(goal); }
void Playback::seek(Tick target) { impl_->seek(target); }
Tick Playback::tick() const { return impl_->tick; }
const StepOutput& Playback::output() const { return impl_->output; }
const Agreement& Playback::agreement() const { return impl_->agreement; }

}  // namespace replay
