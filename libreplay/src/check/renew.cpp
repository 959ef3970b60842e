#include "check/renew.h"

#include "check/floats.h"
#include "check/watched_model.h"
#include "core/commands.h"
#include "os/file.h"
#include "replay/recorder.h"
#include "sim/states.h"

namespace replay {
namespace {

/// What has to be known before the first tick is written.
struct Survey {
  bool hasHashes = false;
  Tick last;
  Ending ending;
};

Survey surveyOf(RecordReader& reader) {
  Survey survey{.last = reader.header().firstTick - 1};
  while (const TickRecord* record = reader.next()) {
    survey.hasHashes = survey.hasHashes || defaultHashOf(*record) != nullptr;
    survey.last = record->tick;
  }
  survey.ending = reader.ending();
  return survey;
}

class Renewer {
 public:
  Renewer(RecordReader& reader, Model& model, const PlaybackOptions& options, const Survey& survey,
          Tick bareFrom)
      : reader_(reader),
        model_(model),
        stepper_(reader, model, options),
        header_(reader.header()),
        last_(std::min(survey.last, bareFrom - 1)) {
    const ModelInfo now = model.info();
    header_.config = options.config.value_or(header_.config);
    header_.model.name = now.name;
    header_.model.content = now.content;
    header_.model.stateSchema = now.stateSchema;
    changes.header = header_ != reader.header();
    changes.hadHashes = survey.hasHashes;
    // Alone, a new version would change every file of a corpus for nothing.
    header_.model.version = now.version;
  }

  void writeTo(std::unique_ptr<Output> output) {
    Writer writer(std::move(output), header_);
    for (Tick tick = header_.firstTick; tick <= last_; ++tick) {
      const TickRecord* record = stepper_.step(nextOwnKeyframe(tick));
      if (record == nullptr) break;
      trace.push_back(stepper_.digest());
      writer.write(renewed(*record));
    }
    while (const TickRecord* record = reader_.next()) writer.write(*record);
    writer.finish(reader_.ending());
    changes.ticks = std::ssize(trace);
  }

  Changes changes;
  Trace trace;
  Finding brokenInvariant;

 private:
  /// For a replay that has no hashes, the first tick from `tick` on that gets a keyframe.
  [[nodiscard]] Tick nextOwnKeyframe(Tick tick) const {
    constexpr std::int64_t interval = RecorderOptions().keyframeInterval;
    if (changes.hadHashes) return last_;
    return std::min(last_, tick + ((interval - 1 - tick.value % interval) % interval));
  }

  const TickRecord& renewed(const TickRecord& record) {
    tick_.assign(record);
    const bool getsKeyframe = record.keyframe != nullptr ||
                              (!changes.hadHashes && nextOwnKeyframe(record.tick) == record.tick);
    renewHash(record, getsKeyframe);
    if (getsKeyframe) renewKeyframe(record);
    renewRejections(record);
    renewMarkers();
    const std::string& broken = stepper_.output().brokenInvariant;
    if (!broken.empty() && brokenInvariant.isOk()) {
      brokenInvariant = {Verdict::Failed, broken, record.tick};
    }
    return tick_.record();
  }

  void count(std::int64_t& counter) {
    ++counter;
    if (!changes.firstTick) changes.firstTick = tick_.tick;
  }

  void renewHash(const TickRecord& record, bool whole) {
    const Hash* recorded = defaultHashOf(record);
    if (recorded == nullptr && changes.hadHashes) return;
    const auto bytes = hashBytes(stepper_.hash());
    const std::size_t usual = whole ? bytes.size() : RecorderOptions().hashBits / 8;
    const Bytes value = Bytes(bytes).first(
        recorded != nullptr ? std::min(recorded->value.size(), bytes.size()) : usual);
    if (recorded != nullptr && std::ranges::equal(recorded->value, value)) return;
    tick_.setDefaultHash(value);
    count(changes.hashes);
  }

  void renewKeyframe(const TickRecord& record) {
    tick_.keyframe = keyframeOf(model_);
    if (record.keyframe != nullptr && !tick_.keyframe) {
      throw Error(ErrorCode::Unsupported,
                  "the model cannot save, so the replay would lose its keyframes; give it a save")
          .at(reader_.name());
    }
    if (record.keyframe != nullptr ? tick_.keyframe == *record.keyframe : !tick_.keyframe) return;
    count(changes.keyframes);
    if (changes.fieldsTick || record.keyframe == nullptr || !tick_.keyframe) return;
    changes.fields =
        compareViews({reader_.header().model.stateSchema, record.keyframe->viewOrSave()},
                     {header_.model.stateSchema, tick_.keyframe->viewOrSave()});
    measureFloats(changes.fields, header_.model.stateSchema);
    changes.fieldsTick = record.tick;
  }

  void renewRejections(const TickRecord& record) {
    if (tick_.rejections == stepper_.output().rejections) return;
    tick_.rejections = stepper_.output().rejections;
    const TickRecord& now = tick_.record();
    for (std::size_t position = 0; position < record.commands.size(); ++position) {
      const std::string* was = rejectionOf(record, position);
      const std::string* is = rejectionOf(now, position);
      if (was != nullptr && is == nullptr) count(changes.nowAccepted);
      if (was != nullptr && is != nullptr && *was != *is) count(changes.reworded);
      if (was != nullptr || is == nullptr) continue;
      count(changes.nowRejected);
      if (changes.firstNowRejected) continue;
      KeptCommand command;
      command.assign(now, position, stepper_.sources());
      changes.firstNowRejected = show(command, header_.model.commandSchema);
    }
  }

  void renewMarkers() {
    const std::vector<std::string>& now = stepper_.output().markers;
    std::vector<std::string> recorded;
    for (const Marker& marker : tick_.markers) {
      if (marker.byModel) recorded.push_back(marker.name);
    }
    if (recorded == now) return;
    std::erase_if(tick_.markers, [](const Marker& marker) { return marker.byModel; });
    for (const std::string& name : now) tick_.markers.push_back({name, true});
    count(changes.markers);
  }

  RecordReader& reader_;
  Model& model_;
  Stepper stepper_;
  Header header_;
  Tick last_;
  TickBuffer tick_;
};

}  // namespace

Renewal renew(const Subject& subject, const ModelFactory& model, Tick bareFrom) {
  const auto original = subject.open();
  const Survey survey = surveyOf(*original);
  os::ScratchFile scratch(original->name());
  const Outcome outcome = runIsolated({.timeout = subject.timeout}, [&](Pulse& pulse) {
    const auto reader = subject.open();
    const auto instance = createWatched(model, pulse);
    Renewer renewer(*reader, *instance, subject.playback, survey, bareFrom);
    renewer.writeTo(std::move(scratch.output));
    return pack(std::tie(renewer.brokenInvariant, renewer.changes, renewer.trace));
  });
  Renewal renewal{.failure = failureIn(outcome), .ending = survey.ending};
  if (outcome.error) return renewal;
  std::tie(renewal.failure, renewal.changes, renewal.trace) =
      unpack<std::tuple<Finding, Changes, Trace>>(outcome.bytes);
  renewal.replay = std::make_unique<Reader>(std::move(scratch.input));
  return renewal;
}

}  // namespace replay
