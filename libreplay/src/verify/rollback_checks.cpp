#include "verify/rollback_checks.h"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <set>

#include "container/rollbacks.h"
#include "core/commands.h"
#include "core/error_from.h"
#include "core/text.h"
#include "sim/mispredictor.h"
#include "sim/states.h"
#include "verify/evidence.h"
#include "verify/rerun.h"
#include "verify/verifier.h"

namespace replay {
namespace {

constexpr std::string_view leavesState = "a load leaves state behind";

PlaybackOptions withRollbacks(PlaybackOptions options, Rollbacks rollbacks) {
  options.rollbacks = rollbacks;
  return options;
}

/// Plays only as far as the first failure.
CheckResult verifyBriefly(RecordReader& reader, const ModelFactory& game,
                          const PlaybackOptions& options) {
  const auto stop = [](const CheckResult& /*soFar*/, Simulation& /*simulation*/) { return false; };
  return verifyOnce(reader, *game.create(), {options}, {.onDivergence = stop});
}

/// Whether `run` agrees with the recording at the tick where `diverged` does not.
bool getsPast(const CheckResult& run, const CheckResult& diverged) {
  return diverged.verdict == Verdict::Diverged && diverged.failingTick &&
         diverged.divergence != Divergence::Nondeterministic &&
         (foundNoFault(run.verdict) ||
          (isFailure(run.verdict) && run.failingTick > diverged.failingTick));
}

/// Gives `result` the fields in which the run with rollbacks first differs from the one without.
void takeExactFields(CheckResult& result, RecordReader& reader, const ModelFactory& game,
                     PlaybackOptions options) {
  SeekableCopies seekable;
  CheckResult difference;
  errorFrom([&] { difference = differenceByRollbacks(seekable(reader), game, options); });
  if (difference.verdict != Verdict::Diverged || difference.fields.empty()) return;
  result.fields = std::move(difference.fields);
  result.fieldsTick = difference.fieldsTick;
  result.comparesBuilds = true;
  result.suspects = {};
}

WrongPlay compareWithTruth(const DiscardedPlays::Step& play, Tick before, const TickRecord& truth,
                           const RecordReader& replay) {
  WrongPlay wrong{play.tick, before};
  const Schema& schema = replay.header().model.commandSchema;
  // The positions of the play's commands that no true one has paired with.
  std::multimap<std::pair<std::string_view, std::string_view>, std::size_t> extra;
  for (const auto& [source, payload] : play.commands)
    extra.insert({{source, asText(payload)}, extra.size()});
  for (const Command& command : truth.commands) {
    const std::string& source = replay.sources()[command.source];
    const std::pair<std::string_view, std::string_view> key(source, asText(command.payload));
    auto same = extra.lower_bound(key);
    if (same != extra.end() && same->first != key) same = extra.end();
    wrong.commands.push_back(
        {same == extra.end() ? WrongPlay::Role::Dropped : WrongPlay::Role::True,
         {play.tick, source, schema.toJson(command.payload)}});
    if (same != extra.end()) extra.erase(same);
  }
  std::set<std::size_t> unpaired;
  for (const auto& [key, position] : extra) unpaired.insert(position);
  for (const std::size_t position : unpaired) {
    const auto& [source, payload] = play.commands[position];
    wrong.commands.push_back({WrongPlay::Role::Wrong,
                              {play.tick, std::string(source), schema.toJson(toBuffer(payload))}});
  }
  return wrong;
}

/// Keeps a few plays of `tick` and a few of other ticks: those with the rarest commands, and among
/// equals the latest. A common command would have shown the leak sooner.
std::vector<WrongPlay> likeliestOf(std::vector<WrongPlay> plays, Tick tick) {
  constexpr std::size_t mostOfTick = 3;
  constexpr std::size_t mostOfOthers = 5;
  std::map<std::pair<WrongPlay::Role, std::string>, std::size_t> counts;
  for (const WrongPlay& play : plays) {
    for (const auto& [role, command] : play.commands) ++counts[{role, command.json}];
  }
  const auto rank = [&](const WrongPlay::Entry& entry) {
    return std::pair(counts.at({entry.role, entry.command.json}), entry.role);
  };
  std::vector<std::size_t> order;
  for (std::size_t index = plays.size(); index-- > 0;) {
    std::ranges::stable_sort(plays[index].commands, {}, rank);
    if (!plays[index].commands.empty()) order.push_back(index);
  }
  std::ranges::stable_sort(order, {},
                           [&](std::size_t index) { return rank(plays[index].commands.front()); });
  std::map<bool, std::set<std::pair<WrongPlay::Role, std::string>>> shown;
  std::set<std::size_t> chosen;
  for (const std::size_t index : order) {
    const bool isOfTick = plays[index].tick == tick;
    const auto& [role, rarest] = plays[index].commands.front();
    if (shown[isOfTick].size() < (isOfTick ? mostOfTick : mostOfOthers) &&
        shown[isOfTick].emplace(role, rarest.source + rarest.json).second)
      chosen.insert(index);
  }
  std::vector<WrongPlay> kept;
  kept.reserve(chosen.size());
  for (const std::size_t index : chosen) kept.push_back(std::move(plays[index]));
  return kept;
}

}  // namespace

bool canSaveAndLoad(const ModelFactory& factory, const Header& header) {
  bool can = true;
  errorFrom([&] {
    const auto model = factory.create();
    startModel(*model, header);
    const std::optional<Buffer> save = model->save();
    can = save && model->loadsExactly() && model->load(*save);
  });
  return can;
}

CheckResult withBearableGuesses(PlaybackOptions& options,
                                const std::function<CheckResult()>& play) {
  CheckResult result = play();
  const auto isUnbearable = [&] { return isCrashOrHang(result.verdict) && result.discardedTick; };
  const Guesses asked = options.guesses;
  if (options.rollbacks != Rollbacks::Mispredicted || !isUnbearable()) return result;
  const Message crash = headlineOf(result);
  for (const Guesses fewer : {Guesses{.drops = false}, {.borrows = false}, {true, false, false}}) {
    const Guesses next{asked.repeats, asked.drops && fewer.drops, asked.borrows && fewer.borrows};
    if (!isUnbearable() || next == asked || next == options.guesses) continue;
    options.guesses = next;
    result = play();
  }
  if (isUnbearable()) return result;
  const Guesses& used = options.guesses;
  result.notes.push_back(
      fmt::format("No {} commands were tried, since the game does not survive them. It ",
                  used.drops     ? "borrowed"
                  : used.borrows ? "dropped"
                                 : "dropped or borrowed") +
      crash + ".");
  return result;
}

CheckResult compareWithRollbacks(RecordReader& reference, const Build& build,
                                 const ModelFactory& tested, PlaybackOptions& options) {
  CheckResult result =
      withBearableGuesses(options, [&] { return compareRuns(reference, build, tested, options); });
  if (result.verdict != Verdict::Diverged) return result;
  result.divergence = Divergence::ByRollbacks;
  result.comparesBuilds = true;
  return result;
}

CheckResult differenceByRollbacks(RecordReader& reader, const ModelFactory& game,
                                  PlaybackOptions& options) {
  std::unique_ptr<RecordReader> reference;
  CheckResult plainCrash;
  {
    const auto model = game.create();
    Rerun plain(rewound(reader), *model, {withoutRollbacks(options)});
    reference = scratchCopyOf(plain);
    plainCrash = plain.crash;
  }
  CheckResult result = compareWithRollbacks(*reference, {game, game}, game, options);
  if (result.isOk() && options.rollbacks == Rollbacks::Mispredicted) {
    PlaybackOptions truthful = options;
    truthful.guesses = {false, false, false};
    CheckResult second = compareWithRollbacks(*reference, {game, game}, game, truthful);
    if (isFailure(second.verdict)) std::tie(result, options) = std::tie(second, truthful);
  }
  requirePlayable(result);
  // The reference holds no outcomes from the crash on.
  if (!plainCrash.isOk() && result.failingTick.value_or(never) > plainCrash.failingTick)
    return plainCrash;
  if (result.verdict == Verdict::Diverged) addContext(result, std::string(leavesState));
  return result;
}

CheckResult findRollbackFault(RecordReader& reader, const ModelFactory& game,
                              const CheckResult& plain, PlaybackOptions& options) {
  std::vector<Rollbacks> ways;
  if (foundNoFault(plain.verdict)) {
    if (plain.ticksWithRollbacks > 0) ways.push_back(Rollbacks::AsPlayed);
    ways.push_back(Rollbacks::Mispredicted);
  } else if (plain.divergence == Divergence::ByRollbacks || plain.discardedTick) {
    ways.push_back(Rollbacks::AsPlayed);
  }
  if (ways.empty() || !canSaveAndLoad(game, reader.header())) return {};
  for (const Rollbacks way : ways) {
    PlaybackOptions tried = withRollbacks(options, way);
    CheckResult found = differenceByRollbacks(reader, game, tried);
    if (!isFailure(found.verdict)) continue;
    options = tried;
    return found;
  }
  return {};
}

void explainByRollbacks(CheckResult& result, const std::function<RecordReader&()>& open,
                        const ModelFactory& game, const PlaybackOptions& options) {
  if (result.ticksWithRollbacks == 0 || options.rollbacks == Rollbacks::Mispredicted) return;
  const bool isPlain = options.rollbacks == Rollbacks::None;
  const bool mayHideCrash = isPlain && foundNoFault(result.verdict);
  const bool hasReproduced = !isPlain && foundNoFault(result.verdict);
  if (result.verdict != Verdict::Diverged && !mayHideCrash && !hasReproduced) return;
  const CheckResult other = verifyBriefly(
      open(), game, withRollbacks(options, isPlain ? Rollbacks::AsPlayed : Rollbacks::None));
  if (getsPast(other, result)) {
    result.divergence = Divergence::ByRollbacks;
    std::erase_if(result.notes, [&](const Message& note) {
      return note != noteOnPredicted(*result.failingTick);
    });
    result.notes.push_back(
        isPlain ? fmt::format("With its {}, the game agrees with the recording there; see ",
                              counted(other.rollbacks, "rollback")) +
                      Message(Remedy::AsPlayed) + "."
                : "Without its rollbacks, the game agrees with the recording there.");
    addContext(result, std::string(leavesState));
    takeExactFields(result, open(), game, withRollbacks(options, Rollbacks::AsPlayed));
  } else if (!isPlain && result.verdict == Verdict::Diverged &&
             other.verdict == Verdict::Diverged &&
             result.divergence != Divergence::Nondeterministic) {
    result.notes.emplace_back(fmt::format(
        "Without its rollbacks it diverges too{}. The game may have changed since the recording.",
        atTick(other.failingTick)));
  } else if (mayHideCrash && isCrashOrHang(other.verdict) && other.discardedTick) {
    result = other;
    result.notes.push_back("Only the rollbacks that it holds lead there. To repeat them, use " +
                           Message(Remedy::AsPlayed) + ".");
  } else if (mayHideCrash && isFailure(other.verdict)) {
    result.notes.push_back("With the rollbacks that it holds, the game " + headlineOf(other) +
                           ". To see that, use " + Remedy::AsPlayed + ".");
  } else if (hasReproduced && result.hashesChecked > 0) {
    const std::string run =
        fmt::format("was reproduced with {}.", counted(result.rollbacks, "rollback"));
    result.notes.emplace_back(
        getsPast(result, other)
            ? fmt::format("The recorded run, and so its desync, {} Without them it diverges{}: {}.",
                          run, atTick(other.failingTick), leavesState)
            : "The recorded run " + run);
  }
}

std::vector<WrongPlay> wrongPlaysBefore(Tick tick, RecordReader& reader,
                                        const PlaybackOptions& options) {
  constexpr std::int64_t mostTicksBack = 16;
  const auto made =
      options.rollbacks == Rollbacks::Mispredicted ? mispredicted(reader, options) : nullptr;
  RecordReader& replay = made ? *made : reader;
  std::deque<TickBuffer> ticks;
  while (const TickRecord* record = replay.next()) {
    if (record->tick > tick + options.rollbackDepth) break;
    if (record->tick >= tick - options.rollbackDepth - mostTicksBack) ticks.emplace_back(*record);
  }
  std::vector<WrongPlay> plays;
  for (const TickBuffer& each : ticks) {
    if (each.tick > tick || !each.rollbacks) continue;
    for (const auto& step : DiscardedPlays::decode(*each.rollbacks, each.tick).steps) {
      const auto index = static_cast<std::size_t>(step.tick - ticks.front().tick);
      if (!step.isLoad && index < ticks.size())
        plays.push_back(compareWithTruth(step, each.tick, ticks[index].record(), replay));
    }
  }
  return likeliestOf(std::move(plays), tick);
}

}  // namespace replay
