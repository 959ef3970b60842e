#pragma once

// Taking a model's state, and starting it from a header.

#include "container/hashes.h"
#include "core/hash_bytes.h"
#include "replay/model.h"
#include "replay/playback.h"

namespace replay {

/// The names of the tick's markers that the game made, as opposed to a person.
std::vector<std::string> modelMarkersOf(const TickRecord& record);

/// A view alone if the model cannot save or its load is inexact. Nothing if it has no view either.
/// The result has the memory of `spare`, unless the model brings its own each time.
std::optional<Keyframe> keyframeOf(Model& model, Keyframe spare = {});
/// What the model hashes; nothing if it can neither show nor save that.
std::optional<Buffer> viewOf(Model& model);
/// The same, for a caller that asks often. The result lasts until the next call of the model.
std::optional<Bytes> viewOf(Model& model, Buffer& spare);

/// Whether the replay is played under other rules than it was recorded with. Its keyframes then
/// hold states that the game would not reach.
inline bool overridesConfig(const PlaybackOptions& options, const Header& header) {
  return options.config && *options.config != header.config;
}

/// Starts `model` as `header` says. Throws Error (Incompatible) if it cannot start so.
void startModel(Model& model, const Header& header, const std::optional<std::string>& config = {});

/// Throws Error (Diverged), naming `file`, if the model has diverged from the recording.
void requireAgreement(const std::string& file, const Agreement& agreement);

/// If the current tick has no hash, plays on to the next tick that has one. Only a hash shows that
/// the state was the replay's own. Throws Error (Diverged) if it was not.
void confirmState(const std::string& file, Playback& playback);

/// If `schema` is the other form of JSON than the model's, the model uses it from its next start
/// on.
void useStateSchema(Model& model, const Schema& schema);

}  // namespace replay
