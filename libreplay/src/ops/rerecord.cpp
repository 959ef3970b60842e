#include "ops/rerecord.h"

#include "core/bookkeeping.h"
#include "core/hash_bytes.h"
#include "core/text.h"
#include "edit/filter_reader.h"
#include "edit/reframed.h"
#include "edit/rewrite_guard.h"
#include "ops/in_place.h"
#include "record/recipe.h"
#include "replay/edit.h"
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
  HistorySpans history;
  Digest commands;
};

Original readOriginal(RecordReader& old, Rerecording& result) {
  Original original;
  while (const TickRecord* record = old.next()) {
    ++original.ticks;
    original.history.add(*record);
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
                                         const Batch& batch) {
  Header header = old.header();
  header.config = batch.job.playback.config.value_or(header.config);
  // The commands are made anew, so only the game's name has to fit.
  if (!batch.job.playback.forceModel)
    requireFit({.name = header.model.name}, {.name = model.info().name});
  startModel(model, header);
  header.model = model.info();
  Recipe recipe = original.recipe.value_or(Recipe());
  // History that the old replay had only in part is left to its budget.
  const auto& spans = original.history.all();
  if (spans.empty() || (spans.front().from == header.firstTick && !spans.front().stop))
    recipe.options.history = !spans.empty();
  os::ScratchFile scratch(old.name());
  play(model, header, recipe, original.ticks, std::move(scratch.output));
  Reader recorded(std::move(scratch.input));
  // The new game keeps what people had put at the end of the old one.
  Ending ending = old.ending();
  std::erase_if(ending.attachments,
                [](const Attachment& each) { return bookkeeping::isBookkeeping(each.name); });
  Reframed game(recorded, recorded.header(), std::move(ending));
  if (!batch.isLean()) return scratchCopyOf(game);
  Rerun lean(
      game, model,
      {.hashes = RerunOptions::Hashes::Lean, .last = header.firstTick + (original.ticks - 1)});
  auto copy = scratchCopyOf(lean);
  if (!lean.crash.isOk()) throw Error(ErrorCode::Crashed, headlineOf(lean.crash));
  return copy;
}

CheckResult objectionTo(RecordReader& game, const Build& build,
                        std::span<const Expectation> expectations, bool waitsForClock) {
  CheckResult result = nondeterminismIn(game, build, {}, waitsForClock);
  if (!result.isOk() || expectations.empty()) return result;
  ExpectationWatcher watcher(expectations, game);
  result = verifyOnce(rewound(game), *build.inNewProcess.create(), {}, {.watcher = &watcher});
  judgeExpectations(result, watcher.finish(game));
  requirePlayable(result);
  return result;
}

Rerecording rerecord(const Batch& batch, std::size_t index, const RerecordRequest& request,
                     bool waitsForClock) {
  const os::FileStamp before = os::stampOf(batch.files[index].path);
  const auto opened = makeSeekable(batch.open(index));
  RecordReader& old = *opened;
  Rerecording result;
  const Original original = readOriginal(old, result);
  if (!original.recipe || old.header().startState || old.header().startUnknown) return result;
  result.outcome = Rerecording::Outcome::Edited;
  if (!request.replacesEdits &&
      original.recipe->commandDigest != toHex(hashBytes(original.commands.value()))) {
    return result;
  }
  const ModelFactory hosted = batch.models.inNewProcess(batch.models.require(old).name);
  auto game = recordAnew(old, original, *hosted.create(), batch);
  RewriteGuard guard;
  guard.protect(rewound(old));
  guard.check(*game);
  result.lost = guard.lost();
  if (!request.replacesEdits && !result.lost.empty()) return result;
  result.outcome = Rerecording::Outcome::Refused;
  result.refusal =
      objectionTo(*game, {hosted, hosted}, batch.job.inputs[index].expectations, waitsForClock);
  if (!result.refusal.isOk()) return result;
  for (rewound(*game); const TickRecord* record = game->next();)
    result.now.add(record->rejections.size(), record->commands.size());
  InPlace(batch.job, index, before, request.isDryRun, /*canCopy=*/false)
      .write(rewound(*game), skipToEnding(old));
  result.outcome = Rerecording::Outcome::Recorded;
  return result;
}

}  // namespace

void rerecordReplays(const Batch& batch, const RerecordRequest& request,
                     const BatchListener<Rerecording>& listener) {
  bool waitsForClock = true;
  for (std::size_t index = 0; index < batch.files.size(); ++index) {
    batch.tell(listener, index, [&] {
      Rerecording result = rerecord(batch, index, request, waitsForClock);
      if (result.outcome == Rerecording::Outcome::Recorded) waitsForClock = false;
      return result;
    });
  }
}

}  // namespace replay
