#pragma once

// Makes results from failures, and tells when two results are the same failure.

#include "replay/error.h"
#include "replay/verify.h"
#include "sim/simulation.h"

namespace replay {

/// Whether it is the game's failure, and not the file's or the user's.
inline bool isFailure(Verdict verdict) {
  return verdict >= Verdict::Diverged && verdict <= Verdict::Timeout;
}
/// Whether the replay could not be played at all.
inline bool isUnplayable(Verdict verdict) {
  return verdict == Verdict::Corrupt || verdict == Verdict::Incompatible;
}
/// Whether nothing was wrong with what could be checked: Ok, Incomplete or Unchecked.
inline bool foundNoFault(Verdict verdict) { return !isFailure(verdict) && !isUnplayable(verdict); }
inline bool isCrashOrHang(Verdict verdict) {
  return verdict == Verdict::Crashed || verdict == Verdict::Timeout;
}
/// A file that the system cannot read is Unchecked, since nothing shows that it is damaged.
inline Verdict verdictOfUnreadable(const Error& error) {
  return error.code() == ErrorCode::Io ? Verdict::Unchecked : Verdict::Corrupt;
}
std::optional<Verdict> verdictNamed(std::string_view name);
/// " at tick 12", or nothing.
std::string atTick(std::optional<Tick> tick);
/// Such as `diverged at tick 12: the hash was…`.
Message headlineOf(const CheckResult& result);

CheckResult resultOf(Verdict verdict, Failure failure, std::optional<Tick> tick = {});
inline CheckResult brokenInvariantAt(Tick tick, const std::string& text) {
  return resultOf(Verdict::Failed, {Failure::Kind::Invariant, {text}}, tick);
}
/// Crashed or Timeout for an error with that code, and Incompatible for any other.
CheckResult resultOf(const Error& error, std::optional<Tick> tick = {});
/// Call this in a catch block around `simulation`. It turns an exception from the model into a
/// result, and rethrows one from the reader.
CheckResult caughtModelFailure(const Simulation& simulation);
/// brokenInvariantAt(), for what the simulation's last step has reported.
CheckResult brokenInvariantIn(const Simulation& simulation);
/// Puts `context`, such as "the two builds differ", before the cause and the failure's place.
void addContext(CheckResult& result, const Message& context);
/// Throws Error if the verdict is Corrupt or Incompatible.
void requirePlayable(const CheckResult& result);

/// A path without its ids and positions: `workers[id=17].x` becomes `workers[].x`. In raw bytes the
/// offset is kept, since it is the field's only name.
std::string shapeOfPath(std::string_view path);

/// Whether the fields are those that differ first. By a later keyframe a difference has spread.
inline bool hasExactFields(const CheckResult& result) {
  return !result.fields.listed.empty() && result.fieldsTick <= result.failingTick;
}
/// The first tick that is known to go wrong. Exact fields may be from before the failing hash.
inline std::optional<Tick> firstBadTickOf(const CheckResult& result) {
  return hasExactFields(result) && result.fieldsTick ? result.fieldsTick : result.failingTick;
}

/// The verdict, with the first of the exact fields or else the failure, and with all numbers left
/// out: `diverged: workers[].x`. No guess enters it, since that would split one bug.
std::string signatureOf(const CheckResult& result);
/// Whether `found` has the signature of `wanted`, or would with its fields in another order.
bool failsSameWay(const CheckResult& wanted, const CheckResult& found);

}  // namespace replay
