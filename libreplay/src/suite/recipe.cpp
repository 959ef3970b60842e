#include "suite/recipe.h"

#include "core/bookkeeping.h"
#include "core/hash_bytes.h"
#include "core/text.h"
#include "edit/reframed.h"
#include "edit/rewrite_guard.h"
#include "os/file.h"
#include "record/recipe.h"
#include "replay/reader.h"
#include "sim/model_fit.h"
#include "sim/states.h"
#include "verify/rerun.h"
#include "verify/synctest.h"
#include "verify/verifier.h"

namespace replay {
namespace {

/// What the old replay holds.
struct Original {
  std::optional<Recipe> recipe;
  std::int64_t ticks = 0;
  bool hasHistory = false;
  Digest commands;
};

Original readOriginal(RecordReader& old, Rerecording& result) {
  Original original;
  while (const TickRecord* record = old.next()) {
    ++original.ticks;
    original.hasHistory = original.hasHistory || record->history;
    result.before.add(record->rejections.size(), record->commands.size());
    for (const Command& command : record->commands)
      original.commands.addCommand(record->tick, old.sources()[command.source], command.payload);
    for (const Attachment& attachment : record->attachments) {
      if (attachment.name == bookkeeping::recipe) original.recipe = Recipe::parse(attachment.data);
    }
  }
  return original;
}

void play(Model& model, Header header, const Recipe& recipe, std::int64_t ticks,
          std::unique_ptr<Output> output) {
  AiPlayers players(model, recipe.lineup.options(header.seed));
  if (players.sources().empty()) {
    throw Error(ErrorCode::Unsupported, "the model has no AI any more; give it one");
  }
  header.sources = players.sources();
  Recorder recorder(std::move(output), header, recipe.options);
  if (const auto broken = recordUntil(header.firstTick + ticks, recorder, model, {&players})) {
    throw broken->followedBy("; the replay is left as it was");
  }
  recipe.attachTo(recorder, players);
  recorder.finish(model);
}

std::unique_ptr<RecordReader> recordAnew(RecordReader& old, const Original& original, Model& model,
                                         const RerecordOptions& options) {
  Header header = old.header();
  header.config = options.playback.config.value_or(header.config);
  // The commands are made anew, so only the game's name has to fit.
  if (!options.playback.forceModel)
    requireFit({.name = header.model.name}, {.name = model.info().name});
  startModel(model, header);
  header.model = model.info();
  Recipe recipe = original.recipe.value_or(Recipe());
  recipe.options.history = original.hasHistory;
  os::ScratchFile scratch(old.name());
  play(model, header, recipe, original.ticks, std::move(scratch.output));
  Reader recorded(std::move(scratch.input));
  // The new game keeps what people had put at the end of the old one.
  Ending ending = old.ending();
  std::erase_if(ending.attachments,
                [](const Attachment& each) { return bookkeeping::isBookkeeping(each.name); });
  Reframed game(recorded, recorded.header(), std::move(ending));
  if (!options.isLean) return scratchCopyOf(game);
  Rerun lean(
      game, model,
      {.hashes = RerunOptions::Hashes::Lean, .last = header.firstTick + (original.ticks - 1)});
  auto copy = scratchCopyOf(lean);
  if (!lean.crash.isOk()) throw Error(ErrorCode::Crashed, headlineOf(lean.crash));
  return copy;
}

CheckResult objectionTo(RecordReader& game, const Build& build, const RerecordOptions& options) {
  CheckResult result = nondeterminismIn(game, build, {}, options.waitsForClock);
  if (!result.isOk() || options.expectations.empty()) return result;
  OutcomeWatcher watcher(options.expectations, game);
  result = verifyOnce(rewound(game), *build.inNewProcess.create(), {}, {.watcher = &watcher});
  judgeOutcomes(result, watcher.finish(game));
  requirePlayable(result);
  return result;
}

}  // namespace

Rerecording rerecord(RecordReader& old, const std::function<Build()>& findBuild,
                     const RerecordOptions& options) {
  Rerecording result;
  const Original original = readOriginal(old, result);
  if (!original.recipe || old.header().startState || old.header().startUnknown) return result;
  result.outcome = Rerecording::Outcome::Edited;
  if (!options.replacesEdits &&
      original.recipe->commandDigest != toHex(hashBytes(original.commands.value()))) {
    return result;
  }
  const Build build = findBuild();
  auto game = recordAnew(old, original, *build.inNewProcess.create(), options);
  RewriteGuard guard;
  guard.protect(rewound(old));
  guard.check(*game);
  result.lost = guard.lost();
  if (!options.replacesEdits && !result.lost.empty()) return result;
  result.outcome = Rerecording::Outcome::Refused;
  result.refusal = objectionTo(*game, build, options);
  if (!result.refusal.isOk()) return result;
  for (rewound(*game); const TickRecord* record = game->next();)
    result.now.add(record->rejections.size(), record->commands.size());
  rewound(*game);
  result.replay = std::move(game);
  result.outcome = Rerecording::Outcome::Recorded;
  return result;
}

}  // namespace replay
