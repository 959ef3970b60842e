#include "sim/states.h"

#include <fmt/format.h>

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

std::optional<Keyframe> keyframeOf(Model& model) {
  if (std::optional<Buffer> save = model.loadsExactly() ? model.save() : std::nullopt) {
    return Keyframe{std::move(*save), model.view()};
  }
  std::optional<Buffer> view = model.loadsExactly() ? model.view() : viewOf(model);
  return view ? std::optional(Keyframe{{}, std::move(view), false}) : std::nullopt;
}

std::optional<Buffer> viewOf(Model& model) {
  std::optional<Buffer> view = model.view();
  return view ? std::move(view) : model.save();
}

void startModel(Model& model, const Header& header, const std::optional<std::string>& config) {
  if (header.startUnknown) {
    throw Error(ErrorCode::Incompatible,
                fmt::format("it starts at tick {} with no state, so it cannot be re-simulated; "
                            "cut it from the original again, with a model",
                            header.firstTick.value));
  }
  const char* part = "the model refuses the config";
  try {
    const Schema& recorded = header.model.stateSchema;
    if (recorded.isJson()) {
      const Schema own = model.info().stateSchema;
      if (own.isJson() && own != recorded)
        (void)model.call(packed::useStateSchema, fmt::format("\"{}\"", recorded.name()));
    }
    model.start(header.seed, config.value_or(header.config));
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
