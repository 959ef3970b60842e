#include "ops/debug/session.h"

#include <fmt/format.h>

#include <thread>

#include "hosts/error_watch.h"
#include "os/process.h"

namespace replay {
namespace {

std::unique_ptr<Model> monitoredGame(ModelFinder models, const RecordReader& replay,
                                     std::shared_ptr<ProcessMonitor> monitor) {
  models.monitor = std::move(monitor);
  return models.inNewProcess(models.require(replay).name).create();
}

/// Drops the lines that are meant for this program. `isInMark` carries over to the next piece.
std::string withoutMarks(std::string_view text, bool& isInMark) {
  std::string kept;
  for (const char each : text) {
    isInMark = isInMark || each == ErrorWatch::mark;
    if (!isInMark) kept += each;
    isInMark = isInMark && each != '\n';
  }
  return kept;
}

/// If it is not, its id would be that of some other process here.
bool isHere(const DebugTarget& target) { return target.processSpace == os::processSpace(); }

bool hasProcessEnded(const Error& error) {
  const Failure::Kind kind = error.problem().failure.kind;
  return kind == Failure::Kind::GameExited || kind == Failure::Kind::GameEnded;
}

}  // namespace

DebugSession::DebugSession(const Batch& batch, DebugPlan plan, Listener listener)
    : batch_(batch),
      plan_(std::move(plan)),
      listener_(std::move(listener)),
      replay_(batch.open(0)),
      game_(monitoredGame(batch.models, *replay_, monitor_)),
      simulation_(*replay_, *game_) {
  if (!plan_.stopsAtStart) playToJustBefore(plan_, simulation_);
}

std::optional<DebugTarget> DebugSession::invite(const DebugInvitation& invitation) {
  JsonWriter arguments;
  writeAsJson(arguments, invitation);
  std::optional<std::string> answer;
  // A game that speaks the protocol itself may refuse a call that it does not know.
  const auto error = errorFrom([&] { answer = game_->call(debugCall, arguments.text()); });
  if (error && error->code() != ErrorCode::BadInput) throw Error(*error);
  if (!answer) return std::nullopt;
  DebugTarget target;
  readFromJson(JsonDocument().parse(*answer), target);
  return target;
}

std::optional<Debugger::State> DebugSession::runDebugger(const std::string& gdb) {
  using enum Debugger::State;
  const std::optional<DebugTarget> target = invite({os::ownProcessId()});
  if (!target) return std::nullopt;
  std::unique_ptr<Debugger> debugger;
  if (gdb.empty() && !target->isNative) {
    debugger = startPdb(*game_, isHere(*target) ? target->process : 0, plan_);
  } else if (isHere(*target)) {
    if (!plan_.field.empty()) invite({os::ownProcessId(), plan_.field});
    debugger = startGdb(gdb.empty() ? "gdb" : gdb, *target, plan_);
  }
  if (!debugger) return std::nullopt;

  const std::function<bool()>& shouldStop = batch_.models.shouldStop;
  Debugger::State last = Starting;
  const auto stateNow = [&] {
    if (debugger) last = shouldStop && shouldStop() ? Ended : debugger->poll();
    return last;
  };
  const auto waitWhile = [&](Debugger::State state) {
    while (stateNow() == state) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  };
  waitWhile(Starting);
  if (stateNow() != Ready) return stateNow();
  const auto goesOn = [&] {
    if (stateNow() == Ready) return true;
    // The game cannot be reaped while a debugger holds it.
    debugger.reset();
    return false;
  };
  const std::optional<Error> error = errorFrom([&] { playWhile(goesOn); });
  if (!debugger) return last;
  // A debugger itself says how a process has ended.
  if (error && !hasProcessEnded(*error)) listener_.onNote(error->message());
  game_.reset();
  waitWhile(Ready);
  return last;
}

std::vector<os::NamedProcess> DebugSession::admitAnyDebugger() {
  const std::optional<DebugTarget> target = invite({});
  if (!target) return os::startedPrograms();
  return {{target->process, isHere(*target) ? "" : "in its own container or machine"}};
}

void DebugSession::playOn() {
  playWhile([] { return true; });
}

void DebugSession::playWhile(const std::function<bool()>& goesOn) {
  monitor_->onOutput = [this, isInMark = false](std::string_view text) mutable {
    listener_.onOutput(withoutMarks(text, isInMark));
  };
  monitor_->whileWaiting = [goesOn] {
    if (!goesOn()) throw Error(ErrorCode::Io, "the debugger has ended");
  };
  if (plan_.stopsAtStart) simulation_.start(plan_.playback);
  playUpTo(simulation_, never, monitor_->whileWaiting);
  // The user may have stepped out of the last tick. An answer shows that the game runs freely.
  errorFrom([&] { static_cast<void>(game_->call(entryPointsCall, "{}")); });
  if (goesOn())
    listener_.onNote(fmt::format("the replay has ended, after tick {}", simulation_.tick().value));
}

}  // namespace replay
