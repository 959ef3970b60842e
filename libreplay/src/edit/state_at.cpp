#include "edit/state_at.h"

#include "core/error_from.h"
#include "core/floats.h"
#include "edit/filter_reader.h"
#include "sim/comparison.h"
#include "sim/states.h"

namespace replay {
namespace {

std::optional<Bytes> viewIn(ViewTracker& views, const RecordReader& reader) try {
  return views.view();
} catch (const Error& error) {
  throw error.in(reader.name());
}

/// Whether the model's state is not the one that the tick's keyframe, or else `view`, holds.
bool differsFrom(const TickRecord& record, std::optional<Bytes> view, const Schema& schema,
                 Model& model) {
  std::optional<FieldDifferences> fields;
  if (record.keyframe != nullptr) {
    fields = compareWithKeyframe(*record.keyframe, schema, model);
  } else if (view) {
    fields = compareWithView(*view, schema, model);
  }
  return fields && !fields->empty();
}

using Simulate = std::function<State(RecordReader& reader, Tick tick)>;

void setExactFields(ReplayDiff& result, RecordReader& a, RecordReader& b,
                    const Simulate& simulate) {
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
  throw Error(ErrorCode::Unsupported,
              "the model has neither save nor view, so its state cannot be shown; give it one");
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

Tick forEachStoredView(RecordReader& reader, Tick from, Tick to, const OnView& onView) {
  ViewTracker views;
  Tick tick = from;
  for (const TickRecord* record = trackUpTo(reader, from, views); record != nullptr && tick <= to;
       ++tick) {
    const std::optional<Bytes> view = viewIn(views, reader);
    if (!view) break;
    onView(tick, {reader.header().model.stateSchema, *view});
    if ((record = reader.next()) != nullptr) views.add(*record);
  }
  return tick;
}

void forEachSimulatedView(RecordReader& reader, Tick from, Tick to, Model& model,
                          const PlaybackOptions& options, const OnView& onView) {
  Playback playback(rewound(reader), model, options);
  const Schema schema = model.info().stateSchema;
  playback.seek(from);
  do {
    requireAgreement(reader.name(), playback.agreement());
    onView(playback.tick(), {schema, State{.ownView = viewOf(model)}.view()});
  } while (playback.tick() < to && playback.step() != nullptr);
  confirmState(reader.name(), playback);
}

Agreement playFromStart(RecordReader& reader, Tick from, Tick to, Model& model,
                        const PlaybackOptions& options, const OnTick& onTick) {
  Playback playback(rewound(reader), model, options);
  std::optional<Agreement>
      atKeyframe;  // It is set once a stored state has been the first to differ.
  const auto agreement = [&]() -> const Agreement& {
    return atKeyframe ? *atKeyframe : playback.agreement();
  };
  ViewTracker views;
  if (playback.tick() >= from) onTick(playback.tick(), agreement());
  while (playback.tick() < to) {
    const TickRecord* record = playback.stepToward(from);
    if (record == nullptr) break;
    views.add(*record);
    // A model in another process can show its state only from `from` on, and at a keyframe.
    if (!agreement().firstDivergentTick &&
        differsFrom(*record, record->tick >= from ? viewIn(views, reader) : std::nullopt,
                    reader.header().model.stateSchema, model)) {
      atKeyframe = playback.agreement();
      atKeyframe->firstDivergentTick = record->tick;
      atKeyframe->cause = "the state is not the one that the replay stores";
    }
    if (record->tick >= from) onTick(record->tick, agreement());
  }
  while (!agreement().firstDivergentTick && agreement().lastAgreeingTick < to &&
         playback.step() != nullptr) {
  }
  return agreement();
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
