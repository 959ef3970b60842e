#pragma once

// Comparing runs of one replay, tick by tick. Each run has a process to itself, so a model with
// global state needs no care, and only a digest of each tick is kept.

#include "check/batch.h"
#include "check/stepper.h"
#include "check/subject.h"

namespace replay {

/// Stepper::digest() of each tick.
using Trace = std::vector<std::uint64_t>;

/// A run that others are compared with.
class Reference {
 public:
  /// Plays the whole replay on `model`, from its start, and says whether it has departed.
  using Play = std::function<bool(Model& model)>;
  /// Makes a model and has it played, once or more, until it departs.
  using Contender = std::function<void(Pulse& pulse, const Play& play)>;

  /// Borrows `subject`. The trace is that of an earlier run of `model`, or comes from record().
  Reference(const Subject& subject, ModelFactory model, Trace trace = {})
      : subject_(subject), model_(std::move(model)), trace_(std::move(trace)) {}

  /// These give a crash or a hang as a finding, and throw Error for the file's faults.
  Finding record();
  /// The first tick at which the contender differs, with its fields as `b`.
  [[nodiscard]] Finding compare(const Contender& contender) const;
  [[nodiscard]] Finding compare(const ModelFactory& other) const;

  [[nodiscard]] const ModelFactory& model() const { return model_; }
  [[nodiscard]] std::int64_t ticks() const { return std::ssize(trace_); }

 private:
  [[nodiscard]] Outcome departureOf(const Contender& contender, Tick goal) const;
  [[nodiscard]] Finding explain(const Snapshot& departure) const;

  const Subject& subject_;
  ModelFactory model_;
  Trace trace_;
};

}  // namespace replay
