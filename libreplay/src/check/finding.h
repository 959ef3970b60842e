#pragma once

// What a check has found, and when two findings count as the same.

#include "check/packing.h"
#include "core/compare.h"
#include "replay/records.h"

namespace replay {

struct KeptCommand;
struct Outcome;

/// A goal that a run does not reach.
constexpr Tick never{INT64_MAX};

/// Of those that apply, the first wins; but of the four from Diverged on, the first in the run.
enum class Verdict {
  Corrupt,
  Incompatible,
  Diverged,
  Failed,  ///< The model reported a broken invariant.
  Crashed,
  Timeout,
  Unchecked,  ///< There was no hash to compare.
  Incomplete,
  Ok,
};

std::string_view nameOf(Verdict verdict);
std::optional<Verdict> verdictNamed(std::string_view name);
/// Whether it is the model's failure, and not the file's or the user's.
inline bool isFailure(Verdict verdict) {
  return verdict >= Verdict::Diverged && verdict <= Verdict::Timeout;
}

struct Finding {
  Verdict verdict = Verdict::Ok;
  std::string cause;
  std::optional<Tick> tick;
  FieldDifferences fields;

  [[nodiscard]] bool isOk() const { return verdict == Verdict::Ok; }
};

/// The crash or hang in an outcome that has an error. Any other error is thrown.
Finding failureIn(const Outcome& outcome);

/// The verdict with the first differing field or else the cause, less all numbers:
/// `diverged: workers[].x`.
std::string signatureOf(const Finding& finding);
/// Whether `found` has the signature of `wanted`, or would with its fields in another order.
bool failsSameWay(const Finding& wanted, const Finding& found);

/// A command that can be printed without its schema.
struct ShownCommand {
  Tick tick;
  std::string source;
  std::string json;
  std::optional<std::string> rejection;
};

ShownCommand show(const KeptCommand& command, const Schema& schema);

auto partsOf(Is<FieldDifference> auto& it) { return std::tie(it.path, it.a, it.b, it.ulps); }
auto partsOf(Is<FieldDifferences> auto& it) { return std::tie(it.listed, it.total); }
auto partsOf(Is<Finding> auto& it) { return std::tie(it.verdict, it.cause, it.tick, it.fields); }
auto partsOf(Is<ShownCommand> auto& it) {
  return std::tie(it.tick, it.source, it.json, it.rejection);
}

}  // namespace replay
