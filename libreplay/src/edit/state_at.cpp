#include "edit/state_at.h"

#include "core/error_from.h"
#include "core/floats.h"
#include "core/value_json.h"
#include "edit/filter_reader.h"
#include "sim/states.h"

namespace replay {
namespace {

void setExactFields(ReplayDiff& result, RecordReader& a, RecordReader& b,
                    const std::function<State(RecordReader&, Tick)>& simulate) {
  if (!result.firstStateTick || result.fieldsTick == result.firstStateTick) return;
  const auto stateIn = [&, tick = *result.firstStateTick](RecordReader& reader) {
    std::optional<State> stored = storedState(reader, tick);
    return stored ? std::move(*stored) : simulate(reader, tick);
  };
  const State stateA = stateIn(a);
  const State stateB = stateIn(b);
  result.fields = explainDifference({stateA.schema, stateA.view()}, {stateB.schema, stateB.view()});
  result.fieldsTick = result.firstStateTick;
}

}  // namespace

Bytes State::view() const {
  if (ownView) return *ownView;
  if (save) return *save;
  throw noStateToShow();
}

Error noStateToShow() {
  return {ErrorCode::Unsupported,
          "the model has neither save nor view, so its state cannot be shown; give it one"};
}

std::optional<std::string> State::fieldsAsJson() const {
  if (schema.encoding() == Schema::Encoding::Raw) return std::nullopt;
  JsonWriter out;
  writeValue(out, schema, view(), JsonStyle::Filled);
  return out.text();
}

State stateOf(Model& model) {
  State state{toBuffer(hashBytes(model.hash())), model.info().stateSchema};
  if (std::optional<Keyframe> keyframe = keyframeOf(model)) {
    if (keyframe->canResume) state.save = std::move(keyframe->save);
    state.ownView = std::move(keyframe->view);
  }
  return state;
}

State simulateState(RecordReader& reader, Tick tick, Model& model, const PlaybackOptions& options) {
  Playback playback(rewound(reader), model, options);
  playback.seek(tick);
  State state = stateOf(model);
  confirmState(reader.name(), playback);
  state.confirmed = playback.agreement().lastAgreeingTick >= tick;
  return state;
}

std::optional<State> storedState(RecordReader& reader, Tick tick) {
  ViewTracker views;
  const TickRecord* record = trackUpTo(reader, tick, views);
  if (record == nullptr) return std::nullopt;
  const Hash* hash = defaultHashOf(*record);
  State state{hash != nullptr ? toBuffer(hash->value) : Buffer(),
              reader.header().model.stateSchema};
  if (const Keyframe* keyframe = record->keyframe) {
    if (keyframe->canResume) state.save = keyframe->save;
    state.ownView = keyframe->view;
  } else if (const std::optional<Bytes> view = viewIn(views, reader)) {
    state.ownView = toBuffer(*view);
  } else {
    return std::nullopt;
  }
  return state;
}

const TickRecord* trackUpTo(RecordReader& reader, Tick tick, ViewTracker& views) {
  if (tick < reader.header().firstTick) return nullptr;
  reader.seek(reader.keyframeAtOrBefore(tick).value_or(reader.header().firstTick));
  const TickRecord* record = nullptr;
  while ((record = reader.next()) != nullptr) {
    views.add(*record);
    if (record->tick == tick) break;
  }
  return record;
}

std::optional<Bytes> viewIn(ViewTracker& views, const RecordReader& reader) try {
  return views.viewToParse();
} catch (const Error& error) {
  throw error.in(reader.name());
}

void findExactFields(ReplayDiff& result, RecordReader& a, RecordReader& b, Model& model,
                     const PlaybackOptions& options) {
  setExactFields(result, a, b, [&](RecordReader& reader, Tick tick) {
    return simulateState(reader, tick, model, options);
  });
}

void findExactFields(ReplayDiff& result, RecordReader& a, RecordReader& b,
                     const ModelFactory& model, const std::optional<ModelFactory>& otherBuild,
                     const PlaybackOptions& options) {
  setExactFields(result, a, b, [&](RecordReader& reader, Tick tick) {
    State state;
    const bool otherFits = otherBuild && !errorFrom([&] {
                             state = simulateState(reader, tick, *otherBuild->create(), options);
                           });
    return otherFits ? state : simulateState(reader, tick, *model.create(), options);
  });
}

}  // namespace replay
