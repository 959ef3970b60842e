#include "check/stepper.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/floats.h"
#include "sim/model_fit.h"
#include "sim/states.h"

namespace replay {

Finding differenceOf(const Snapshot& a, const Snapshot& b) {
  Finding finding{.verdict = Verdict::Diverged, .tick = b.tick};
  const auto [inA, inB] = std::ranges::mismatch(a.rejections, b.rejections, {}, &Rejection::command,
                                                &Rejection::command);
  const bool hasA = inA != a.rejections.end();
  const bool hasB = inB != b.rejections.end();
  if (hasA || hasB) {
    const Rejection& rejection = hasA && (!hasB || inA->command < inB->command) ? *inA : *inB;
    finding.cause = fmt::format("command {} is rejected on one side only ({})", rejection.command,
                                rejection.reason);
  } else if (a.hash != b.hash) {
    finding.cause = fmt::format("the hashes are {:016x} and {:016x}", a.hash, b.hash);
  } else {
    return {};
  }
  if (a.hash != b.hash && a.view && b.view) {
    finding.fields = compareViews({a.schema, *a.view}, {b.schema, *b.view});
    measureFloats(finding.fields, b.schema);
    if (finding.fields.empty())
      finding.cause += ", yet the states look equal: one hashes something that it does not show";
  }
  return finding;
}

Stepper::Stepper(RecordReader& reader, Model& model, const PlaybackOptions& options) try
    : model_(model), ahead_(reader, model), tick_(reader.header().firstTick - 1) {
  if (!options.forceModel) requireFit(reader.header().model, model.info());
  startModel(model, reader.header(), options.config);
} catch (const Error& error) {
  throw error.at(reader.name());
}

const TickRecord* Stepper::step(Tick goal) {
  const auto [record, sources] = ahead_.next(goal);
  if (record == nullptr) return nullptr;
  tick_ = record->tick;
  sources_ = sources;
  output_.clear();
  model_.step({tick_, record->commands, sources, record->microseconds}, output_);
  hash_ = model_.hash();
  return record;
}

void Stepper::stepTo(Tick goal) {
  while (tick_ < goal && step(goal) != nullptr) {
  }
}

std::uint64_t Stepper::digest() const {
  std::uint64_t digest = hash_;
  for (const Rejection& rejection : output_.rejections) {
    digest = (digest + rejection.command + 1) * 0x9e3779b97f4a7c15;
  }
  return digest;
}

Snapshot Stepper::snapshot() {
  const bool isAhead = ahead_.isAhead();
  return {tick_,
          hash_,
          output_.rejections,
          isAhead,
          isAhead ? std::nullopt : viewOf(model_),
          model_.info().stateSchema};
}

}  // namespace replay
