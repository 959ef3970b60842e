#include "sim/states.h"

#include <fmt/format.h>

#include "container/scratch_bytes.h"
#include "core/packed.h"
#include "replay/error.h"

namespace replay {

std::vector<std::string> modelMarkersOf(const TickRecord& record) {
  std::vector<std::string> names;
  for (const Marker& marker : record.markers) {
    if (marker.byModel) names.push_back(marker.name);
  }
  return names;
}

std::optional<Keyframe> keyframeOf(Model& model, Keyframe spare) {
  const auto keep = [](std::optional<Bytes> state, Buffer& buffer) {
    if (state) copyInto(buffer, *state);
    return state.has_value();
  };
  Keyframe keyframe = std::move(spare);
  const bool loadsExactly = model.loadsExactly();
  keyframe.canResume = loadsExactly && keep(model.saveIn(keyframe.save), keyframe.save);
  if (!keyframe.canResume) keyframe.save.clear();
  Buffer& view = keyframe.view ? *keyframe.view : keyframe.view.emplace();
  if (!keep(loadsExactly ? model.viewIn(view) : viewOf(model, view), view)) keyframe.view.reset();
  // A binding cannot tell beforehand whether the two will differ.
  if (keyframe.view == keyframe.save && packed::isPacked(keyframe.save)) keyframe.view.reset();
  return keyframe.canResume || keyframe.view ? std::optional(std::move(keyframe)) : std::nullopt;
}

std::optional<Bytes> viewOf(Model& model, Buffer& spare) {
  const std::optional<Bytes> view = model.viewIn(spare);
  return view ? view : model.saveIn(spare);
}

std::optional<Buffer> viewOf(Model& model) {
  std::optional<Buffer> view = model.view();
  return view ? std::move(view) : model.save();
}

void useStateSchema(Model& model, const Schema& schema) {
  if (!schema.isJson()) return;
  const Schema own = model.info().stateSchema;
  if (own.isJson() && own != schema)
    (void)model.call(packed::useStateSchema, fmt::format("\"{}\"", schema.name()));
}

void startModel(Model& model, const Header& header, const std::optional<std::string>& config) {
  if (header.startUnknown) {
    throw Error(
        ErrorCode::Incompatible,
        fmt::format("it starts at tick {} with no state, so it cannot be re-simulated; "
                    "cut it from the original again, with a model that can save and load exactly",
                    header.firstTick.value));
  }
  const std::string& settings = config ? *config : header.config;
  const char* part =
      settings.empty() ? "the model refuses to start" : "the model refuses the config";
  try {
    useStateSchema(model, header.model.stateSchema);
    model.start(header.seed, settings);
    part = "the model cannot load the start state";
    if (header.startState && !model.load(*header.startState)) {
      throw Error(ErrorCode::Unsupported, "it has no load; give it one, or use the whole replay");
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Crashed || error.code() == ErrorCode::Timeout) throw;
    throw error.withCode(ErrorCode::Incompatible).at(part);
  }
}

void requireAgreement(const std::string& file, const Agreement& agreement) {
  if (!agreement.firstDivergentTick) return;
  throw Error(ErrorCode::Diverged, file,
              fmt::format("tick {}: the model does not reproduce this replay: {}; run `replay "
                          "verify` to see the fields, or use the build that recorded it",
                          agreement.firstDivergentTick->value, agreement.cause));
}

void confirmState(const std::string& file, Playback& playback) {
  const Agreement& agreement = playback.agreement();
  const Tick asked = playback.tick();
  while (!agreement.firstDivergentTick && agreement.lastAgreeingTick < asked &&
         playback.step() != nullptr) {
  }
  requireAgreement(file, agreement);
}

}  // namespace replay
