#include "verify/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "abi/guard.h"
#include "core/failure_text.h"

namespace replay {
namespace {

constexpr std::array<std::string_view, 9> verdictNames = {"corrupt",   "incompatible", "diverged",
                                                          "failed",    "crashed",      "timeout",
                                                          "unchecked", "incomplete",   "ok"};

/// A result with the message and the failure of `error`.
CheckResult failedBy(const Error& error, Verdict verdict, std::optional<Tick> tick) {
  Problem problem = error.problem();
  Failure failure = problem.failure;
  if (!failure)
    failure = {Failure::Kind::Error, {problem.cause.text}, "", failure.log, failure.stack};
  failure.place = problem.place;
  // With a stack, the output is shown below that and not in the cause.
  if (!failure.stack.empty()) problem.failure.log.clear();
  return {.verdict = verdict, .cause = problem.message(), .failingTick = tick, .failure = failure};
}

CheckResult caughtInTick(const Simulation& simulation) {
  if (simulation.phase() == Simulation::Phase::Reading) throw;
  const bool isPlaying = simulation.phase() == Simulation::Phase::Playing;
  const auto tick = isPlaying ? std::optional(simulation.tick()) : std::nullopt;
  try {
    throw;
  } catch (const Error& error) {
    // A model may refuse to start, but not to step. A limit of ours is never the game's fault.
    const bool isCrash =
        isPlaying && error.code() != ErrorCode::Timeout && error.code() != ErrorCode::Limit;
    return isCrash ? failedBy(error, Verdict::Crashed, tick) : resultOf(error, tick);
  } catch (...) {
    const Message thrown = failureOf([] { throw; }).value_or("");
    return resultOf(Verdict::Crashed, {Failure::Kind::Exception, {thrown.text}}, tick);
  }
}

/// The failure's place is left alone, since the play's tick does not tell one bug from another.
CheckResult withDiscardedTick(CheckResult result, const Simulation& simulation) {
  result.discardedTick = simulation.discardedTick();
  if (result.discardedTick) {
    result.cause =
        fmt::format("in a discarded play of tick {}: ", result.discardedTick->value) + result.cause;
  }
  return result;
}

}  // namespace

std::string_view nameOf(Verdict verdict) { return verdictNames[static_cast<std::size_t>(verdict)]; }

std::optional<Verdict> verdictNamed(std::string_view name) {
  const auto* found = std::ranges::find(verdictNames, name);
  if (found == verdictNames.end()) return std::nullopt;
  return static_cast<Verdict>(found - verdictNames.begin());
}

std::string atTick(std::optional<Tick> tick) {
  return tick ? fmt::format(" at tick {}", tick->value) : "";
}

Message headlineOf(const CheckResult& result) {
  const auto tick = result.failingTick;
  return fmt::format("{}{}{}", nameOf(result.verdict),
                     tick ? fmt::format(" at tick {}", tick->value) : "",
                     result.isOk() ? "" : ": ") +
         result.cause;
}

std::string describe(const CheckResult& result) {
  constexpr std::size_t mostFields = 20;
  std::string text = headlineOf(result).text;
  const std::span fields(result.fields.listed);
  for (const FieldDifference& field : fields.first(std::min(fields.size(), mostFields))) {
    text += fmt::format("\n  at tick {}, {}: {} -> {}", result.fieldsTick.value_or(Tick()).value,
                        field.labelledPath(), field.a, field.b);
  }
  const std::span suspects(result.suspects.listed);
  for (const FieldDifference& field : suspects.first(std::min<std::size_t>(suspects.size(), 3))) {
    text += fmt::format("\n  a suspect, written in the divergent tick: {}", field.path);
  }
  for (const std::string& channel : result.channels)
    text += "\n  the channel that differs: " + channel;
  for (const Message& note : result.notes) text += "\n  " + note.text;
  return text;
}

CheckResult resultOf(Verdict verdict, Failure failure, std::optional<Tick> tick) {
  return {.verdict = verdict,
          .cause = describe(failure),
          .failingTick = tick,
          .failure = std::move(failure)};
}

CheckResult resultOf(const Error& error, std::optional<Tick> tick) {
  if (error.code() == ErrorCode::Crashed) return failedBy(error, Verdict::Crashed, tick);
  if (error.code() == ErrorCode::Timeout) return failedBy(error, Verdict::Timeout, tick);
  return {Verdict::Incompatible, error.message()};
}

CheckResult caughtModelFailure(const Simulation& simulation) {
  return withDiscardedTick(caughtInTick(simulation), simulation);
}

CheckResult brokenInvariantIn(const Simulation& simulation) {
  return withDiscardedTick(
      brokenInvariantAt(simulation.tick(), simulation.output().brokenInvariant), simulation);
}

void addContext(CheckResult& result, const Message& context) {
  result.cause = context + ": " + result.cause;
  std::string& place = result.failure.place;
  place = context.text + (place.empty() ? "" : ": ") + place;
}

void requirePlayable(const CheckResult& result) {
  if (result.verdict == Verdict::Corrupt) throw Error(ErrorCode::Corrupt, result.cause);
  if (result.verdict == Verdict::Incompatible) throw Error(ErrorCode::Incompatible, result.cause);
}

}  // namespace replay
