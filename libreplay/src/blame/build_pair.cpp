#include "blame/build_pair.h"

#include "core/error_from.h"
#include "core/field_path.h"

namespace replay {
namespace {

/// Plays both builds side by side until `differ` is true of them, and gives that tick. Their states
/// can be asked for from `pauseAt` on.
std::optional<Tick> playUntil(const std::array<ReplayedBuild, 2>& builds, Tick pauseAt,
                              const std::function<bool(Simulation&, Simulation&)>& differ) {
  const std::array replays = {builds[Before].open(), builds[Now].open()};
  const std::array games = {builds[Before].build.create(), builds[Now].build.create()};
  Simulation before(*replays[Before], *games[Before]);
  Simulation now(*replays[Now], *games[Now]);
  before.start(builds[Before].playback);
  now.start(builds[Now].playback);
  while (before.step(pauseAt) != nullptr && now.step(pauseAt) != nullptr) {
    if (differ(before, now)) return now.tick();
  }
  return std::nullopt;
}

Snapshot outputOf(Simulation& simulation) {
  const StepOutput& output = simulation.output();
  return {.tick = simulation.tick(),
          .hash = simulation.gameHash(),
          .rejections = output.rejections,
          .channels = output.hashes,
          .markers = output.markers};
}

}  // namespace

CheckResult BuildPair::firstDifference() {
  CheckResult seen;
  CheckResult again;
  // Two processes of one game may fight over a lock or a port.
  canRunTogether_ = !errorFrom([&] {
    const std::optional<Tick> tick = playUntil(builds, never, [&](Simulation& a, Simulation& b) {
      seen = differenceOf(outputOf(a), outputOf(b));
      return !seen.isOk();
    });
    if (tick) again = differenceAt(*tick);
  });
  if (canRunTogether_ && seen.isOk()) return {};
  if (again.failure == seen.failure && !again.fields.empty()) return again;
  // A crash, a game that does not repeat itself and a state that looks equal need a closer look.
  const ModelFactory& other = builds[Before].build;
  return compareBuilds(*builds[Now].open(), builds[Now].build, {other, other},
                       builds[Now].playback);
}

CheckResult BuildPair::differenceAt(Tick tick) {
  const auto [before, now] = onBoth([&](Side side) {
    const ReplayedBuild& each = builds.at(side);
    const std::unique_ptr<Model> model = each.build.create();
    engines.at(side) = engineOf(*model);
    return Snapshot::at(tick, *each.open(), *model, each.playback);
  });
  hashes[tick] = {before.hash, now.hash};
  CheckResult result = differenceOf(before, now);
  if (result.isOk()) return result;
  result.cause = "the two builds differ: " + result.cause;
  result.divergence = Divergence::BetweenBuilds;
  result.comparesBuilds = true;
  return result;
}

std::optional<Tick> BuildPair::firstDifferenceIn(const std::string& field, Tick from) const {
  FieldPath path(field);
  const auto valueIn = [&](Simulation& simulation) {
    const Snapshot state = Snapshot::of(simulation);
    return state.view ? path.valueIn({state.schema, *state.view}) : std::nullopt;
  };
  return playUntil(builds, from, [&](Simulation& a, Simulation& b) {
    return b.tick() >= from && valueIn(a) != valueIn(b);
  });
}

}  // namespace replay
