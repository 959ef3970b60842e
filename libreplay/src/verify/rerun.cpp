#include "verify/rerun.h"

#include "core/name_index.h"
#include "replay/recorder.h"
#include "sim/model_fit.h"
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
  if (now.tickRate.ticks != 0 && header_.model.tickRate.ticks != 0 &&
      !isSameRate(now.tickRate, header_.model.tickRate)) {
    header_.model.tickRate = now.tickRate;
  }
  history_ = HistoryEncoder(now.stateSchema);
}

Tick Rerun::nextNewKeyframe(Tick from) const {
  const std::int64_t interval = RecorderOptions().keyframeInterval;
  if (options_.hashes != Hashes::AsNewRecording) return never;
  return std::min(options_.last, from + (interval - 1 - from.value % interval));
}

const TickRecord* Rerun::next() {
  if (!crash.isOk() || simulation_.tick() >= options_.last) return simulation_.skip();
  try {
    const Tick tick = simulation_.tick() + 1;
    const TickRecord* record = simulation_.step(std::min(
        {pauseAt, nextNewKeyframe(tick), options_.history.firstFrom(tick).value_or(never)}));
    return record != nullptr ? &withOutcomes(*record) : nullptr;
  } catch (...) {
    requirePlayable(crash = caughtModelFailure(simulation_));
    return simulation_.record();
  }
}

const TickRecord& Rerun::withOutcomes(const TickRecord& record) {
  comparison_.check(record, simulation_);
  recordedHashes_ = &hashChecker_.check(record, simulation_);
  tick_.assign(record);
  const StepOutput& output = simulation_.output();
  if (!output.brokenInvariant.empty() && brokenInvariant.isOk()) {
    brokenInvariant = brokenInvariantAt(record.tick, output.brokenInvariant);
  }
  const bool isKept = record.tick < options_.renewsFrom;
  // A file has one schema, so states of an earlier one cannot stay.
  if (isKept && header_.model.stateSchema == original_.header().model.stateSchema) return record;
  tick_.dropDerived<kind::Hashes, kind::Markers>();
  tick_.rejections = output.rejections;
  // Markers that did not change keep their places among those that people made.
  if (modelMarkersOf(record) != output.markers) {
    tick_.dropIf(kind::Markers(), isDerived<kind::Markers>);
    for (const std::string& name : output.markers) tick_.markers.push_back({name, true});
  }
  const bool getsKeyframe =
      options_.hashes != Hashes::Lean &&
      (record.keyframe != nullptr || nextNewKeyframe(record.tick) == record.tick);
  tick_.keyframe = getsKeyframe ? keyframeOf(simulation_.model()) : std::nullopt;

  options_.history.covers(record.tick) ? setHistory() : history_.skip();
  if (!isKept) setHashes(record, hashWidthFor(record, getsKeyframe));
  return tick_.record();
}

void Rerun::setHistory() {
  std::optional<Bytes> view =
      tick_.keyframe ? tick_.keyframe->viewOrSave() : simulation_.describedState();
  if (!view) view = viewOf(simulation_.model(), spareView_);
  view ? tick_.setHistory(history_.add(*view)) : history_.skip();
}

std::size_t Rerun::hashWidthFor(const TickRecord& record, bool getsKeyframe) const {
  const bool isLast = record.tick == options_.last;
  switch (options_.hashes) {
    case Hashes::EveryTick:
      return wholeHashBytes;
    case Hashes::AsNewRecording:
      return getsKeyframe ? wholeHashBytes : usualHashBytes;
    case Hashes::AsRecorded:
      if (const Hash* recorded = defaultHashOf(record)) return recorded->value.size();
      if (isLast) return wholeHashBytes;
      return record.tick > options_.lastHashed ? usualHashBytes : 0;
    case Hashes::Lean:
      break;
  }
  if (isLast) return wholeHashBytes;
  // The first tick has one too, which tells a changed start from a changed rule.
  const bool isDue = (record.tick - header_.firstTick) % RerunOptions::leanHashInterval == 0;
  return isDue ? usualHashBytes : 0;
}

void Rerun::setHashes(const TickRecord& record, std::size_t width) {
  const std::vector<ChannelHash>& given = simulation_.output().hashes;
  const bool coversSpans = options_.hashes == Hashes::Lean || record.tick <= options_.lastSpan;
  tick_.clearHashes();
  variation_.addRecorded(record);
  if (coversSpans || width > 0) variation_.addGame(simulation_.gameHash());
  if (coversSpans) {
    span_.add(simulation_.gameHash(), given);
    if (width == wholeHashBytes) addDefaultHash(tick_, {simulation_.hash()}, width);
    if (width > 0 || span_.ticks() == HashChecker::longestSpan) {
      span_.addTo(tick_);
      span_.clear();
    }
  } else {
    if (width > 0) addDefaultHash(tick_, simulation_.gameHash(), width);
    const bool takesAll = width > 0 || !recordedHashes_->channels.empty();
    const NameIndex recorded = takesAll ? NameIndex() : NameIndex(record.hashes, &Hash::channel);
    for (const ChannelHash& hash : given) {
      if (takesAll || recorded.contains(hash.channel))
        tick_.addHash({hash.channel, hash.value, 0, true});
    }
  }
  // A channel that something other than the game gave could never be brought back, so it stays.
  for (const Hash& hash : record.hashes) {
    if (!hash.channel.empty() && !hash.byModel && !renewedChannels().contains(hash.channel))
      tick_.addHash(hash);
  }
}

}  // namespace replay
