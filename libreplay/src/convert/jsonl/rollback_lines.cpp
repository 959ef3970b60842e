#include "convert/jsonl/rollback_lines.h"

#include <fmt/format.h>

#include <deque>

#include "container/record_checks.h"
#include "container/rollbacks.h"

namespace replay {
namespace {

void writeStep(JsonWriter& out, const DiscardedPlays::Step& step, CommandPrinter& commands) {
  constexpr int depthOfCommand = 4;
  out.beginObject().member(step.isLoad ? "load" : "play", step.tick);
  if (step.microseconds) kind::TickLengths::write(out, *step.microseconds);
  if (!step.commands.empty()) {
    out.key("commands").beginArray();
    for (const auto& [source, payload] : step.commands) {
      commands.printMembers(out.beginObject(), source, toBuffer(payload), depthOfCommand);
      out.endObject();
    }
    out.endArray();
  }
  out.endObject();
}

/// Reads the steps of one line in turn. They borrow from this object.
class StepReader {
 public:
  StepReader(Tick tick, const std::function<Buffer(const Json&)>& payloadOf)
      : tick_(tick), next_(tick), payloadOf_(payloadOf) {}

  DiscardedPlays::Step read(const Json& step) {
    step.expectKeys({"play", "load", "microseconds", "commands"});
    if (step.find("play") != nullptr && step.find("load") == nullptr) return readPlay(step);
    if (step.find("load") == nullptr || step.size() > 1) {
      step.fail(fmt::format(R"(a step is either {{"play":{0},"commands":[…]}} or {{"load":{1}}})",
                            next_.value, tick_.value));
    }
    const Json& load = step.get("load");
    const Tick target{load.asInteger<std::int64_t>()};
    if (target < tick_) {
      load.fail(fmt::format("{} is before the line's tick; move the rollback to a line of tick {}",
                            target.value, target.value));
    }
    if (target > next_) {
      load.fail(fmt::format("the game has not come to tick {}; play the ticks before it first",
                            target.value));
    }
    next_ = target;
    return {true, target};
  }
  [[nodiscard]] bool isBackAtTick() const { return next_ == tick_; }

 private:
  DiscardedPlays::Step readPlay(const Json& step) {
    const Json& number = step.get("play");
    if (number.asInteger<std::int64_t>() != next_.value)
      number.failExpecting(fmt::format("{}, the tick that the game plays next", next_.value));
    if (next_ - tick_ == limits::rollbackWindow)
      number.fail("the rollback is past the limit of 4,096 ticks; load earlier");
    DiscardedPlays::Step play{.tick = next_};
    ++next_;
    if (step.find("microseconds") != nullptr) play.microseconds = kind::TickLengths::read(step);
    const Json* commands = step.find("commands");
    if (commands == nullptr) return play;
    checkCommandCount(commands->asArray().size());
    for (const Json& command : *commands) {
      command.expectKeys({"source", "command", "commandText", "ids"});
      const DiscardedCommand& read = commands_.emplace_back(
          DiscardedCommand{play.tick, command.get("source").asExactText(), payloadOf_(command)});
      play.commands.push_back({read.source, read.payload});
    }
    return play;
  }

  Tick tick_;
  Tick next_;
  const std::function<Buffer(const Json&)>& payloadOf_;
  std::deque<DiscardedCommand> commands_;
};

}  // namespace

void writeRollbackLines(JsonWriter& out, const TickRecord& record, CommandPrinter& commands) {
  if (!record.rollbacks) return;
  const DiscardedPlays plays = DiscardedPlays::decode(*record.rollbacks, record.tick);
  if (!plays.steps.empty() || plays.lacksSteps || !plays.isPredicted) {
    out.beginObject().member("tick", record.tick).key("rollbacks").beginArray();
    for (const DiscardedPlays::Step& step : plays.steps) writeStep(out, step, commands);
    out.endArray();
    if (plays.lacksSteps) out.member("omitted", true);
    out.endObject().endLine();
  }
  if (plays.isPredicted)
    out.beginObject().member("tick", record.tick).member("predicted", true).endObject().endLine();
}

Buffer readRollbackLine(const Json& line, Tick tick,
                        const std::function<Buffer(const Json& command)>& payloadOf) {
  line.expectKeys({"tick", "rollbacks", "omitted"});
  const Json* omitted = line.find("omitted");
  DiscardedPlays plays{.lacksSteps = omitted != nullptr && omitted->asBool()};
  StepReader reader(tick, payloadOf);
  const Json& steps = line.get("rollbacks").asArray();
  for (const Json& step : steps) plays.steps.push_back(reader.read(step));
  if (!reader.isBackAtTick()) {
    steps.fail(fmt::format(R"(its plays are never taken back; end the list with {{"load":{}}})",
                           tick.value));
  }
  Buffer entry = plays.encode(tick);
  if (!plays.steps.empty() && entry == DiscardedPlays{.lacksSteps = true}.encode(tick))
    steps.fail("they are past the limit of 64 MiB, or of 2^22 steps and commands; drop some");
  return entry;
}

}  // namespace replay
