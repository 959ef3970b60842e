#include "check/explore.h"

#include <set>

#include "os/memory_io.h"
#include "replay/writer.h"

namespace replay {
namespace {

using GameReport = std::tuple<Finding, std::int64_t, std::size_t>;

std::uint64_t seedOf(const ExploreOptions& options, std::size_t game) {
  return options.seed * 0x9e3779b97f4a7c15 + game;
}

TrialModels modelsOf(const ExploreOptions& options) {
  return {options.plan.model, options.against, options.plan.playback.forceModel};
}

GameReport playGame(const ExploreOptions& options, std::size_t index, Pulse& pulse) {
  PlayedGame game = playRandomGame(options.plan, seedOf(options, index), pulse);
  const Candidate& whole = game.script.whole();
  if (options.against && game.finding.isOk()) {
    const TrialModels models = modelsOf(options);
    game.finding = Trial(game.script, models, pulse).run(whole, false);
  }
  return {game.finding, whole.ticks, whole.picks.size()};
}

/// The game is played again for its commands, which the first time may have died with it.
Minimized shrink(const ExploreOptions& options, std::size_t index, const Finding& failure) {
  const Outcome outcome = runIsolated(options.batch, [&](Pulse& pulse) {
    const Script script =
        playRandomGame(options.plan, seedOf(options, index), pulse, failure.tick.value_or(never))
            .script;
    Buffer file;
    Writer writer(std::make_unique<MemoryOutput>(file), script.header());
    copy(*script.open(script.whole()), writer);
    return file;
  });
  if (outcome.error) return {.finding = failure};
  Reader reader(std::make_unique<MemoryInput>(outcome.bytes, "game " + std::to_string(index)));
  const Script script = Script::read(reader);
  TrialModels alone = modelsOf(options);
  alone.against.reset();
  // Beside the other build, an earlier difference would hide a failure of the model's own.
  for (const TrialModels& models : {alone, modelsOf(options)}) {
    try {
      Minimized result = minimize(script, {.models = models, .batch = options.batch});
      if (result.replay) return result;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::Diverged) throw;
    }
  }
  return {.finding = failure};
}

}  // namespace

Exploration explore(const ExploreOptions& options,
                    const std::function<bool(std::size_t, Minimized&)>& onFailure) {
  Exploration result;
  std::set<std::string> seen;
  std::set<std::string> reported;
  BatchOptions batch = options.batch;
  batch.quiet = true;
  runBatch(
      options.games, batch,
      [&](std::size_t index, Pulse& pulse) { return pack(playGame(options, index, pulse)); },
      [&](std::size_t index, Outcome& outcome) {
        const auto [finding, ticks, commands] = outcome.error ? GameReport(failureIn(outcome), 0, 0)
                                                              : unpack<GameReport>(outcome.bytes);
        result.ticks += ticks;
        result.commands += commands;
        ++result.games;
        if (options.progress) options.progress(result.games);
        if (finding.isOk()) return true;
        ++result.failingGames;
        if (!seen.insert(signatureOf(finding)).second) return true;
        Minimized failure = shrink(options, index, finding);
        // Two differences may shrink to the same one.
        return !reported.insert(signatureOf(failure.finding)).second || onFailure(index, failure);
      });
  return result;
}

}  // namespace replay
