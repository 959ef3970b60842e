#include "edit/state_at.h"

#include "replay/error.h"
#include "sim/states.h"

namespace replay {

Bytes State::view() const {
  if (ownView) return *ownView;
  if (save) return *save;
  throw Error(ErrorCode::Unsupported,
              "the model has neither save nor view, so its state cannot be shown; give it one");
}

State simulateState(RecordReader& reader, Tick tick, Model& model, const PlaybackOptions& options) {
  reader.seek(reader.header().firstTick);
  Playback playback(reader, model, options);
  playback.seek(tick);
  State state{toBuffer(hashBytes(model.hash())), model.info().stateSchema, model.save(),
              model.view()};
  confirmState(reader.name(), playback);
  state.confirmed = playback.agreement().lastAgreeingTick >= tick;
  return state;
}

std::optional<State> storedState(RecordReader& reader, Tick tick) {
  reader.seek(tick);
  const TickRecord* record = reader.next();
  if (record == nullptr || record->keyframe == nullptr) return std::nullopt;
  const Hash* hash = defaultHashOf(*record);
  return State{hash != nullptr ? toBuffer(hash->value) : Buffer(),
               reader.header().model.stateSchema, record->keyframe->save, record->keyframe->view};
}

}  // namespace replay
