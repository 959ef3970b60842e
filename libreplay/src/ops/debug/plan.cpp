#include "ops/debug/plan.h"

#include <fmt/format.h>

#include "container/tick_range.h"
#include "core/field_path.h"
#include "edit/state_at.h"
#include "ops/verify/verify.h"
#include "replay/edit.h"
#include "sim/states.h"
#include "verify/rollback_checks.h"

namespace replay {
namespace {

void chooseFailingTick(DebugPlan& plan, const Batch& batch, const RecordReader& replay,
                       CheckResult result) {
  if (!isFailure(result.verdict)) result = verifyFirstReplay(batch).result;
  plan.stopsAtRollback = result.discardedTick.has_value();
  requirePlayable(result);
  const bool hasPlace = result.failingTick || isCrashOrHang(result.verdict);
  if (!isFailure(result.verdict) || !hasPlace) {
    throw Error(ErrorCode::BadInput, replay.name(),
                "no tick of it fails (" + headlineOf(result) + "); " + Remedy::NameTick);
  }
  plan.notes.push_back(headlineOf(result).about(replay.name()));
  const Tick first = replay.header().firstTick;
  const Tick failing = result.failingTick.value_or(first - 1);
  plan.stopsAtStart = failing < first;
  // History shows a difference at its very tick, where the hashes may show it only later.
  const Tick tick = std::max(first, std::min(failing, result.fieldsTick.value_or(never)));
  plan.tick = tick;
  const Tick earliest = result.lastAgreeingTick.value_or(first - 1) + 1;
  if (result.verdict == Verdict::Diverged && tick == failing && earliest < tick) {
    plan.notes.push_back(fmt::format("the ticks from {} to {} have no hash, so the fault may be in "
                                     "one of those; to stop there, ",
                                     earliest.value, tick.value - 1) +
                         Message(Remedy::NameTick));
  }
}

/// Plays the tick in a process of its own, to learn what it does to the field.
void tryField(DebugPlan& plan, const Batch& batch, RecordReader& replay) {
  if (plan.stopsAtStart) {
    throw Error(ErrorCode::BadInput, replay.name(),
                "the game fails as it starts, before it has any field; name no field");
  }
  const std::int64_t tick = plan.tick.value;
  const auto model = batch.models.inNewProcess(batch.models.require(replay).name).create();
  Simulation simulation(replay, *model);
  FieldPath path(plan.field);
  std::string advice;
  const auto valueNow = [&] {
    const std::optional<Buffer> view = viewOf(*model);
    if (!view) throw noStateToShow();
    const Schema schema = model->info().stateSchema;
    std::optional<std::string> value = path.valueIn({schema, *view});
    if (!value) advice = path.adviceFor({schema, *view});
    return value;
  };
  playToJustBefore(plan, simulation);
  const std::optional<std::string> before = valueNow();
  std::optional<std::string> after;
  const std::optional<Error> failure = errorFrom([&] {
    simulation.step(plan.tick);
    after = valueNow();
  });
  if (!before && !after) {
    throw Error(ErrorCode::BadInput, replay.name(),
                fmt::format("the state has no field {} {} tick {}; {}", plan.field,
                            failure ? "before" : "before or after", tick, advice));
  }
  plan.stopsAtWrite = failure || before != after;
  if (plan.stopsAtWrite) return;
  plan.notes.emplace_back(
      fmt::format("tick {} leaves {} as it was, so the debugger stops at the tick's start; "
                  "`replay state` can show the ticks that change it",
                  tick, plan.field));
}

}  // namespace

DebugPlan planDebugging(const Batch& batch, const DebugRequest& request) {
  const auto replay = makeSeekable(batch.open(0));
  const std::optional<Tick> asked = request.at.tickIn(*replay);
  DebugPlan plan{
      .tick = asked.value_or(Tick()), .field = request.field, .playback = batch.job.playback};
  const Tick first = replay->header().firstTick;
  const Tick end = first + replay->tickCount().value_or(0);
  CheckResult byRollbacks;
  if (plan.playback.rollbacks != Rollbacks::None) {
    const ModelFactory game = batch.models.inNewProcess(batch.models.require(*replay).name);
    byRollbacks = differenceByRollbacks(*replay, game, plan.playback);
    replay->seek(first);
    if (!asked && byRollbacks.isOk() && plan.playback.rollbacks == Rollbacks::Mispredicted) {
      throw Error(ErrorCode::BadInput, replay->name(),
                  Message("mispredictions change nothing in it; ") + Remedy::NameTick);
    }
  }
  if (!asked) {
    chooseFailingTick(plan, batch, *replay, byRollbacks);
  } else if (plan.tick < first || plan.tick >= end) {
    throw outsideReplay(replay->name(), plan.tick, first, end);
  }
  if (!plan.field.empty()) tryField(plan, batch, *replay);
  return plan;
}

void playUpTo(Simulation& simulation, Tick last, const std::function<void()>& afterTick) {
  while (simulation.tick() < last) {
    const TickRecord* record = simulation.step(last);
    if (record == nullptr) return;
    // A verification asks for this too, and the fault may be in that call.
    if (record->keyframe != nullptr) static_cast<void>(viewOf(simulation.model()));
    if (afterTick) afterTick();
  }
}

void playToJustBefore(const DebugPlan& plan, Simulation& simulation) try {
  simulation.start(plan.playback);
  playUpTo(simulation, plan.tick - 1);
  if (!plan.stopsAtRollback) simulation.rollBack();
} catch (const Error& error) {
  if (error.code() != ErrorCode::Crashed && error.code() != ErrorCode::Timeout) throw;
  throw error.followedBy(
      fmt::format("; so the game does not reach tick {}; name no tick to stop where it fails",
                  plan.tick.value));
}

}  // namespace replay
