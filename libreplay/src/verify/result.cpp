#include "verify/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "abi/guard.h"

namespace replay {
namespace {

constexpr std::array<std::string_view, 9> verdictNames = {"corrupt",   "incompatible", "diverged",
                                                          "failed",    "crashed",      "timeout",
                                                          "unchecked", "incomplete",   "ok"};

}  // namespace

std::string_view nameOf(Verdict verdict) { return verdictNames[static_cast<std::size_t>(verdict)]; }

std::optional<Verdict> verdictNamed(std::string_view name) {
  const auto* found = std::ranges::find(verdictNames, name);
  if (found == verdictNames.end()) return std::nullopt;
  return static_cast<Verdict>(found - verdictNames.begin());
}

std::string headlineOf(const CheckResult& result) {
  const auto tick = result.failingTick;
  return fmt::format("{}{}{}{}", nameOf(result.verdict),
                     tick ? fmt::format(" at tick {}", tick->value) : "", result.isOk() ? "" : ": ",
                     result.cause);
}

std::string describe(const CheckResult& result) {
  constexpr std::size_t mostFields = 20;
  std::string text = headlineOf(result);
  const std::span fields(result.fields.listed);
  for (const FieldDifference& field : fields.first(std::min(fields.size(), mostFields))) {
    text += fmt::format("\n  at tick {}, {}: {} -> {}", result.fieldsTick.value_or(Tick()).value,
                        field.path, field.a, field.b);
  }
  const std::span suspects(result.suspects.listed);
  for (const FieldDifference& field : suspects.first(std::min<std::size_t>(suspects.size(), 3))) {
    text += fmt::format("\n  a suspect, written in the divergent tick: {}", field.path);
  }
  for (const std::string& channel : result.channels)
    text += "\n  the channel that differs: " + channel;
  for (const std::string& note : result.notes) text += "\n  " + note;
  return text;
}

CheckResult resultOf(const Error& error, std::optional<Tick> tick) {
  if (error.code() == ErrorCode::Crashed) return {Verdict::Crashed, error.what(), tick};
  if (error.code() == ErrorCode::Timeout) return {Verdict::Timeout, error.what(), tick};
  return {Verdict::Incompatible, error.what()};
}

CheckResult caughtModelFailure(const Simulation& simulation) {
  if (simulation.phase() == Simulation::Phase::Reading) throw;
  const bool isPlaying = simulation.phase() == Simulation::Phase::Playing;
  const auto tick = isPlaying ? std::optional(simulation.tick()) : std::nullopt;
  try {
    throw;
  } catch (const Error& error) {
    // A model may refuse to start, but not to step. A limit of ours is never the game's fault.
    const bool isCrash =
        isPlaying && error.code() != ErrorCode::Timeout && error.code() != ErrorCode::Limit;
    return isCrash ? CheckResult{Verdict::Crashed, error.what(), tick} : resultOf(error, tick);
  } catch (...) {
    return {Verdict::Crashed, "the model threw: " + failureOf([] { throw; }).value_or(""), tick};
  }
}

void requirePlayable(const CheckResult& result) {
  if (result.verdict == Verdict::Corrupt) throw Error(ErrorCode::Corrupt, result.cause);
  if (result.verdict == Verdict::Incompatible) throw Error(ErrorCode::Incompatible, result.cause);
}

}  // namespace replay
