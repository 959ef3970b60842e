#include "suite/recipe.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/bookkeeping.h"
#include "core/hash_bytes.h"
#include "core/limits.h"
#include "core/text.h"
#include "core/value_json.h"
#include "jobs/report.h"
#include "os/file.h"
#include "replay/reader.h"
#include "sim/model_fit.h"
#include "sim/states.h"
#include "verify/rerun.h"

namespace replay {
namespace {

constexpr std::uint64_t mostAis = 1000;

struct Recipe {
  AiLineup lineup;
  RecorderOptions options{.waitsForKeyframes = true};
  Buffer commandDigest;
};

Recipe parseRecipe(Bytes text) try {
  JsonDocument document;
  const Json& json = document.parse(asText(text));
  Recipe recipe;
  recipe.lineup = {json.get("ai").asUnsigned(mostAis), readTexts(json, "styles"),
                   readTexts(json, "seats")};
  recipe.options.hashBits = json.get("hashBits").asInteger<int>();
  recipe.options.hashInterval = json.get("hashInterval").asSigned(0, limits::ticks);
  recipe.options.keyframeInterval = json.get("keyframeInterval").asSigned(0, limits::ticks);
  recipe.commandDigest = json.get("commands").asHex();
  return recipe;
} catch (const Error& error) {
  throw error.at("its recipe");
}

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
    result.droppedMarkers += std::ranges::count(record->markers, false, &Marker::byModel);
    for (const Command& command : record->commands)
      original.commands.addCommand(record->tick, old.sources()[command.source], command.payload);
    for (const Attachment& attachment : record->attachments) {
      if (attachment.name == bookkeeping::recipe) original.recipe = parseRecipe(attachment.data);
    }
  }
  return original;
}

void play(Model& model, Header header, const Recipe& recipe, const RecorderOptions& options,
          std::int64_t ticks, std::unique_ptr<Output> output) {
  AiPlayers players(model, header, recipe.lineup);
  if (players.sources().empty()) {
    throw Error(ErrorCode::Unsupported, "the model has no AI any more; give it one");
  }
  header.sources = players.sources();
  Recorder recorder(std::move(output), header, options);
  for (std::int64_t count = 0; count < ticks; ++count) {
    players.propose(recorder);
    const StepOutput& step = recorder.step(model);
    if (step.brokenInvariant.empty()) continue;
    throw Error(
        ErrorCode::Diverged,
        fmt::format("tick {}: the game broke an invariant: {}; the replay is left as it was",
                    recorder.nextTick().value - 1, step.brokenInvariant));
  }
  recorder.attach(recipeOf(players, recipe.options));
  recorder.finish(model);
}

}  // namespace

Attachment recipeOf(const AiPlayers& players, const RecorderOptions& options) {
  JsonWriter out;
  out.beginObject().member("ai", players.lineup().count);
  writeTexts(out, "styles", players.lineup().styles);
  writeTexts(out, "seats", players.lineup().seats);
  out.member("hashBits", options.hashBits).member("hashInterval", options.hashInterval);
  out.member("keyframeInterval", options.keyframeInterval);
  out.key("commands").hex(hashBytes(players.digest())).endObject();
  return {std::string(bookkeeping::recipe), toBuffer(asBytes(out.text()))};
}

Rerecording rerecord(RecordReader& old, const std::function<std::unique_ptr<Model>()>& createModel,
                     const RerecordOptions& options) {
  Rerecording result;
  const Original original = readOriginal(old, result);
  Header header = old.header();
  if (!original.recipe || header.startState || header.startUnknown) return result;
  const Recipe& recipe = *original.recipe;
  if (!options.replacesEdits &&
      (result.droppedMarkers > 0 ||
       !std::ranges::equal(recipe.commandDigest, hashBytes(original.commands.value())))) {
    result.outcome = Rerecording::Outcome::Edited;
    return result;
  }

  const std::unique_ptr<Model> model = createModel();
  header.config = options.playback.config.value_or(header.config);
  // The commands are made anew, so only the game's name has to fit.
  if (!options.playback.forceModel)
    requireFit({.name = header.model.name}, {.name = model->info().name});
  startModel(*model, header);
  header.model = model->info();
  RecorderOptions recording = recipe.options;
  recording.history = original.hasHistory;
  os::ScratchFile scratch(old.name());
  play(*model, header, recipe, recording, original.ticks, std::move(scratch.output));
  result.replay = std::make_unique<Reader>(std::move(scratch.input));
  if (options.isLean) {
    Rerun lean(
        *result.replay, *model,
        {.hashes = RerunOptions::Hashes::Lean, .last = header.firstTick + (original.ticks - 1)});
    auto copy = scratchCopyOf(lean);
    if (!lean.crash.isOk()) throw Error(ErrorCode::Crashed, headlineOf(lean.crash));
    result.replay = std::move(copy);
  }
  while (const TickRecord* record = result.replay->next())
    result.now.add(record->rejections.size(), record->commands.size());
  rewound(*result.replay);
  result.outcome = Rerecording::Outcome::Recorded;
  return result;
}

}  // namespace replay
