#include "jobs/process_reuse.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.h"
#include "hosts/game_process.h"

namespace replay {
namespace {

/// The part of a result that holds its verdict.
CheckResult& verdictIn(JobResult& result) {
  if (result.migration) return result.migration->blessing.refusal;
  return result.sync ? result.sync->result : result.check;
}

/// What the game did wrong, if anything. Refusing to start counts, but a bad file does not.
std::optional<CheckResult> faultIn(JobResult& result) {
  if (!result.error) {
    const CheckResult& found = verdictIn(result);
    const bool isFault = isFailure(found.verdict) || found.verdict == Verdict::Incompatible;
    return isFault ? std::optional(found) : std::nullopt;
  }
  const ErrorCode code = result.error->code;
  if (code != ErrorCode::Crashed && code != ErrorCode::Timeout && code != ErrorCode::Incompatible)
    return std::nullopt;
  return resultOf(result.error->asError(), result.error->tick);
}

std::string symptomOf(const CheckResult& failure) {
  if (failure.verdict != Verdict::Diverged) return headlineOf(failure);
  constexpr std::size_t mostFields = 3;
  std::vector<std::string_view> paths;
  for (const FieldDifference& field : failure.fields.listed) {
    if (paths.size() < mostFields) paths.push_back(field.path);
  }
  return fmt::format("diverged at tick {}{}{}", failure.failingTick.value_or(Tick()).value,
                     paths.empty() ? "" : ", in ", fmt::join(paths, ", "));
}

std::string describeLeak(const CheckResult& failure, std::span<const std::size_t> before,
                         const ProcessReuse::Items& items) {
  std::string earlier = before.empty() ? "this replay once" : items.nameOf(before.front());
  if (before.size() > 1) {
    earlier += fmt::format(" and then {}, last {}", counted(before.size() - 1, "other"),
                           items.nameOf(before.back()));
  }
  return fmt::format(
      "The game leaks state: this passes on a new process, but not on one that has played {} ({}). "
      "Let start reset everything; until then, each replay costs a new process.",
      earlier, symptomOf(failure));
}

void addNote(Task task, JobResult& result, const std::string& name, const std::string& note) {
  const bool showsNotes =
      task == Task::Verify || task == Task::VerifySegment || task == Task::SyncTest;
  if (showsNotes && !result.error) return verdictIn(result).notes.push_back(note);
  result.notes.push_back(name + ": " + note);
}

}  // namespace

Build ProcessReuse::buildOf(const ModelFinder& models, const std::string& name, Side side) {
  std::shared_ptr<ProcessKeeper>& keeper = kept_.at(static_cast<std::size_t>(side)).keeper;
  if (!keeper) keeper = std::make_shared<ProcessKeeper>();
  const ModelFactory reused = models.kept(name, keeper);
  // The new process replaces the old, since two of a game may fight over a lock or a port.
  const auto inNewProcess = [reused, keeper] {
    keeper->dropUsedProcess();
    return reused.create();
  };
  return {reused, {name, inNewProcess}};
}

void ProcessReuse::startOver(bool reuses) {
  for (const Kept& kept : kept_) {
    if (!kept.keeper) continue;
    kept.keeper->dropUsedProcess();
    kept.keeper->reuses = reuses;
  }
}

std::size_t ProcessReuse::gamesOnUsedProcesses() const {
  std::size_t games = 0;
  for (const Kept& kept : kept_) games += kept.keeper ? kept.keeper->gamesOnUsedProcess : 0;
  return games;
}

JobResult ProcessReuse::run(Task task, std::size_t index, const Items& items) {
  isConfirmed_ = false;
  const std::size_t gamesBefore = gamesOnUsedProcesses();
  JobResult result = items.attempt(index, true);
  if (!kept_[0].keeper && !kept_[1].keeper) return result;

  const std::size_t place = done_.size();
  done_.push_back(index);
  if (!isConfirmed_ && gamesOnUsedProcesses() > gamesBefore) {
    std::size_t first = place;
    for (const Kept& kept : kept_) first = std::min(first, kept.keeper ? kept.firstItem : place);
    result =
        confirm(task, std::move(result), std::span(done_).subspan(first, place - first), items);
  }
  for (Kept& kept : kept_) {
    if (kept.keeper && std::exchange(kept.starts, kept.keeper->starts) != kept.keeper->starts)
      kept.firstItem = place;
  }
  return result;
}

JobResult ProcessReuse::confirm(Task task, JobResult failed, std::span<const std::size_t> before,
                                const Items& items) {
  const std::optional<CheckResult> failure = faultIn(failed);
  // Many random games may fail in one way, and only the first is reported.
  if (!failure || (task == Task::Explore && confirmedSignatures_.contains(signatureOf(*failure))))
    return failed;
  const std::size_t index = done_.back();
  startOver(false);
  JobResult fresh = items.attempt(index, false);
  if (const auto again = faultIn(fresh); again || fresh.error) {
    if (again && task == Task::Explore) confirmedSignatures_.insert(signatureOf(*again));
    for (const Kept& kept : kept_) {
      if (kept.keeper) kept.keeper->reuses = true;
    }
    return fresh;
  }
  // A game that fails by chance passes a second time too. A leak repeats after the same replays.
  const std::optional<std::size_t> count = fewestToRepeat(*failure, before, items);
  startOver(!count);
  if (!count) {
    addNote(task, failed, items.nameOf(index),
            "This did not happen on a new process, nor again after the same replays: the game is "
            "nondeterministic.");
    return failed;
  }
  if (task == Task::Bless || task == Task::Migrate) fresh = items.attempt(index, true);
  addNote(task, fresh, items.nameOf(index), describeLeak(*failure, before.last(*count), items));
  return fresh;
}

/// How many of the last items `before` the current one a new process must do, to fail in that too.
std::optional<std::size_t> ProcessReuse::fewestToRepeat(const CheckResult& failure,
                                                        std::span<const std::size_t> before,
                                                        const Items& items) {
  const auto repeatsAfter = [&](std::size_t count) {
    startOver(true);
    for (const std::size_t earlier : before.last(count)) items.attempt(earlier, false);
    JobResult result = items.attempt(done_.back(), false);
    const std::optional<CheckResult> again = faultIn(result);
    return again && again->verdict == failure.verdict && again->failingTick == failure.failingTick;
  };
  std::size_t tooFew = std::min<std::size_t>(before.size(), 1);
  if (repeatsAfter(tooFew)) return tooFew;
  std::size_t enough = before.size();
  if (enough == tooFew || !repeatsAfter(enough)) return std::nullopt;
  while (enough - tooFew > 1) {
    const std::size_t middle = (tooFew + enough) / 2;
    (repeatsAfter(middle) ? enough : tooFew) = middle;
  }
  return enough;
}

}  // namespace replay
