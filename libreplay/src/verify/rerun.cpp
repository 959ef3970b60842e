#include "verify/rerun.h"

#include "replay/recorder.h"
#include "sim/states.h"

namespace replay {

using Hashes = RerunOptions::Hashes;

Rerun::Rerun(RecordReader& original, Model& model, const RerunOptions& options)
    : FilterReader(original), options_(options), simulation_(original, model, options.watcher) {
  try {
    simulation_.start(options.playback);
  } catch (...) {
    requirePlayable(crash = caughtModelFailure(simulation_));
  }
  const ModelInfo now = model.info();
  header_.config = options.playback.config.value_or(header_.config);
  header_.model.name = now.name;
  header_.model.version = now.version;
  header_.model.content = now.content;
  header_.model.stateSchema = now.stateSchema;
  history_ = HistoryEncoder(now.stateSchema);
  if (options.history) pauseAt = header_.firstTick;
}

Tick Rerun::nextNewKeyframe(Tick from) const {
  constexpr std::int64_t interval = RecorderOptions().keyframeInterval;
  if (options_.hashes != Hashes::AsNewRecording) return never;
  return std::min(options_.last, from + (interval - 1 - from.value % interval));
}

const TickRecord* Rerun::next() {
  if (!crash.isOk() || simulation_.tick() >= options_.last) return simulation_.skip();
  try {
    const TickRecord* record =
        simulation_.step(std::min(pauseAt, nextNewKeyframe(simulation_.tick() + 1)));
    return record != nullptr ? &withOutcomes(*record) : nullptr;
  } catch (...) {
    requirePlayable(crash = caughtModelFailure(simulation_));
    return simulation_.record();
  }
}

const TickRecord& Rerun::withOutcomes(const TickRecord& record) {
  comparison_.check(record, simulation_);
  tick_.assign(record);
  const StepOutput& output = simulation_.output();
  if (!output.brokenInvariant.empty() && brokenInvariant.isOk()) {
    brokenInvariant = {Verdict::Failed, output.brokenInvariant, record.tick};
  }
  tick_.rejections = output.rejections;
  // Markers that did not change keep their places among those that people made.
  if (modelMarkersOf(record) != output.markers) {
    std::erase_if(tick_.markers, [](const Marker& marker) { return marker.byModel; });
    for (const std::string& name : output.markers) tick_.markers.push_back({name, true});
  }
  const bool getsKeyframe =
      options_.hashes != Hashes::Lean &&
      (record.keyframe != nullptr || nextNewKeyframe(record.tick) == record.tick);
  tick_.keyframe = getsKeyframe ? keyframeOf(simulation_.model()) : std::nullopt;

  tick_.history.reset();
  if (options_.history) {
    std::optional<Buffer> view =
        tick_.keyframe ? toBuffer(tick_.keyframe->viewOrSave()) : viewOf(simulation_.model());
    if (view) tick_.history = history_.add(std::move(*view));
  }

  setHashes(record, hashWidthFor(record, getsKeyframe));
  return tick_.record();
}

std::size_t Rerun::hashWidthFor(const TickRecord& record, bool getsKeyframe) const {
  constexpr std::size_t whole = sizeof(std::uint64_t);
  constexpr std::size_t usual = RecorderOptions().hashBits / 8;
  if (options_.hashes == Hashes::AsNewRecording) return getsKeyframe ? whole : usual;
  if (options_.hashes == Hashes::AsRecorded) {
    const Hash* recorded = defaultHashOf(record);
    return recorded != nullptr ? std::min(recorded->value.size(), whole) : 0;
  }
  if (options_.hashes == Hashes::EveryTick || record.tick == options_.last) return whole;
  // The first tick has one too, which tells a changed start from a changed rule.
  return (record.tick - header_.firstTick) % RerunOptions::leanHashInterval == 0 ? usual : 0;
}

void Rerun::setHashes(const TickRecord& record, std::size_t width) {
  const std::vector<ChannelHash>& given = simulation_.output().hashes;
  if (width == 0 && options_.hashes == Hashes::Lean) {
    // A channel that the game does not give could never be brought back, so it stays.
    tick_.clearHashes();
    for (const Hash& hash : record.hashes) {
      if (!hash.channel.empty() &&
          std::ranges::count(given, hash.channel, &ChannelHash::channel) == 0)
        tick_.addHash(hash.channel, hash.value);
    }
    return;
  }
  if (width > 0) tick_.setDefaultHash(Bytes(hashBytes(simulation_.hash())).first(width));
  for (const ChannelHash& hash : given) {
    const bool wasRecorded = std::ranges::count(record.hashes, hash.channel, &Hash::channel) > 0;
    if (width > 0 || wasRecorded) tick_.setHash(hash.channel, hash.value);
  }
}

}  // namespace replay
