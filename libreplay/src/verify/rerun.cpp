#include "verify/rerun.h"

#include "replay/recorder.h"
#include "sim/states.h"

namespace replay {

using Hashes = RerunOptions::Hashes;

Rerun::Rerun(RecordReader& original, Model& model, const RerunOptions& options)
    : FilterReader(original), options_(options), simulation_(original, model) {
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
      record.keyframe != nullptr || nextNewKeyframe(record.tick) == record.tick;
  if (getsKeyframe) tick_.keyframe = keyframeOf(simulation_.model());

  tick_.history.reset();
  if (options_.history) {
    std::optional<Buffer> view =
        tick_.keyframe ? toBuffer(tick_.keyframe->viewOrSave()) : viewOf(simulation_.model());
    if (view) tick_.history = history_.add(std::move(*view));
  }

  std::size_t width = sizeof(std::uint64_t);
  if (options_.hashes == Hashes::AsNewRecording && !getsKeyframe)
    width = RecorderOptions().hashBits / 8;
  if (options_.hashes == Hashes::AsRecorded) {
    const Hash* recorded = defaultHashOf(record);
    width = recorded != nullptr ? std::min(recorded->value.size(), width) : 0;
  }
  if (width > 0) tick_.setDefaultHash(Bytes(hashBytes(simulation_.hash())).first(width));
  for (const ChannelHash& hash : output.hashes) {
    const bool wasRecorded = std::ranges::count(record.hashes, hash.channel, &Hash::channel) > 0;
    if (width > 0 || wasRecorded) tick_.setHash(hash.channel, hash.value);
  }
  return tick_.record();
}

}  // namespace replay
