#include "replay/referee.h"

#include "core/error_from.h"
#include "replay/reader.h"
#include "sim/hash_checker.h"
#include "sim/states.h"
#include "verify/final_values.h"
#include "verify/submission.h"

namespace replay {
namespace {

void setFailure(Ruling& ruling, const CheckResult& result) {
  ruling.verdict = result.verdict;
  ruling.cause = result.cause;
  ruling.failingTick = result.failingTick;
  ruling.failure = result.failure;
}

/// Returns the game's failure, or else the verdict on the end that it has reached.
CheckResult playToEnd(Submission& submission, Simulation& simulation, const RefereeOptions& options,
                      Ruling& ruling) {
  HashChecker checker;
  bool wasHashed = true;
  bool differs = false;  // From the file's latest hash, which may cover several ticks.
  while (const TickRecord* record = simulation.step(never)) {
    ++ruling.ticks;
    ruling.commands += std::ssize(record->commands);
    ruling.rejected += std::ssize(simulation.output().rejections);
    if (!simulation.output().brokenInvariant.empty()) return brokenInvariantIn(simulation);
    const bool isHashed = !record->hashes.empty();
    // The checker has to see both ends of each run of ticks that have no hash.
    if (std::exchange(wasHashed, isHashed) && isHashed && submission.hasHashAfter(record->tick))
      continue;
    const bool agrees = checker.check(*record, simulation).agrees;
    if (isHashed) differs = !agrees;
  }
  if (!submission.ending().complete) return {Verdict::Incomplete, "it is cut off"};
  FinalValues values = FinalValues::of(simulation.model(), options.values);
  ruling.values = std::move(values.json);
  if (differs) {
    const bool isSameVersion = ruling.recordedVersion == ruling.modelVersion;
    return {Verdict::Diverged,
            "its commands do not give the final state that it claims" +
                (isSameVersion ? "" : ", and it names another version: " + ruling.recordedVersion)};
  }
  return values.problem.empty() ? CheckResult() : CheckResult{Verdict::Unchecked, values.problem};
}

/// Whether the game starts as the caller says, with a seed that no file has chosen.
bool startsWithUsualSeed(Model& model, Header header) {
  header.seed = 0;
  return !errorFrom([&] { startModel(model, header, std::nullopt); });
}

Ruling ruleOn(RecordReader& reader, Model& model, const ModelInfo& game,
              const RefereeOptions& options) {
  Ruling ruling{.seed = options.seed.value_or(reader.header().seed),
                .recordedVersion = excerptOf(reader.header().model.version),
                .modelVersion = game.version};
  std::optional<Message> refusedStart;
  try {
    Submission submission(reader, game, options);
    Simulation simulation(submission, model);
    try {
      simulation.start({});
      submission.requireTickRate(model.info().tickRate);
      setFailure(ruling, playToEnd(submission, simulation, options, ruling));
    } catch (const RefusedPart&) {
      throw;
    } catch (...) {
      setFailure(ruling, caughtModelFailure(simulation));
      const Message cause = ruling.cause.withoutFile();
      if (simulation.phase() != Simulation::Phase::Starting) {
        // The commands have made something too large for this library.
        if (ruling.verdict == Verdict::Incompatible) ruling.refused = "memory";
      } else if (!options.seed && startsWithUsualSeed(model, submission.header())) {
        throw RefusedPart{"seed", "the game does not start with its seed: " + cause.text};
      } else {
        refusedStart = cause;
      }
    }
  } catch (const RefusedPart& refusal) {
    setFailure(ruling, {Verdict::Incompatible, refusal.cause, refusal.tick});
    ruling.refused = refusal.part;
  } catch (const Error& error) {
    setFailure(ruling, {verdictOfUnreadable(error), error.message()});
  }
  if (refusedStart) throw Error(ErrorCode::Incompatible, *refusedStart);
  return ruling;
}

/// The two forms of JSON have different hashes, so only a play in the file's form can confirm its
/// hash. The values stay those of the game's own form, since a float can have other digits in each.
Ruling ruleOnOtherForm(RecordReader& reader, Model& model, const ModelInfo& game,
                       const RefereeOptions& options) {
  Ruling ruling = ruleOn(reader, model, game, options);
  if (ruling.verdict != Verdict::Diverged) return ruling;
  ModelInfo asRecorded = game;
  asRecorded.stateSchema = reader.header().model.stateSchema;
  errorFrom([&] {
    const Ruling second = ruleOn(rewound(reader), model, asRecorded, options);
    if (foundNoFault(second.verdict)) setFailure(ruling, {second.verdict, second.cause});
  });
  useStateSchema(model, game.stateSchema);
  return ruling;
}

}  // namespace

Ruling referee(RecordReader& reader, Model& model, const RefereeOptions& options) {
  const ModelInfo game = model.info();
  const Schema& theirs = reader.header().model.stateSchema;
  if (!theirs.isJson() || !game.stateSchema.isJson() || theirs == game.stateSchema)
    return ruleOn(reader, model, game, options);
  SeekableCopies seekable;
  RecordReader* twice = nullptr;
  if (const std::optional<Error> error = errorFrom([&] { twice = &seekable(reader); }))
    return {verdictOfUnreadable(*error), error->message()};
  return ruleOnOtherForm(*twice, model, game, options);
}

Ruling referee(const std::string& path, Model& model, const RefereeOptions& options) {
  std::optional<Reader> reader;
  const std::optional<Error> error = errorFrom([&] { reader.emplace(path); });
  if (reader) return referee(*reader, model, options);
  return error ? Ruling{verdictOfUnreadable(*error), error->message()} : Ruling{Verdict::Corrupt};
}

}  // namespace replay
