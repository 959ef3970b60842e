#include "verify/expectations.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error_from.h"
#include "core/nearest_name.h"
#include "edit/condition.h"
#include "edit/game_clock.h"
#include "sim/states.h"

namespace replay {
namespace {

std::optional<Tick> tickOf(const std::string& moment, RecordReader& reader) {
  const std::optional<GameTime> time = parseGameTime(moment);
  return time ? tickAtTime(*time, reader) : Tick{std::stoll(moment)};
}

}  // namespace

std::string Expectation::describe() const {
  if (kind == Kind::RejectedShare)
    return fmt::format("at most {} of the commands rejected", formatPercent(mostRejected));
  const std::string when = moment.empty()          ? "the end"
                           : parseGameTime(moment) ? moment
                                                   : "tick " + moment;
  return kind == Kind::State ? fmt::format("{} at {}", text, when)
                             : fmt::format("the marker \"{}\" by {}", text, when);
}

std::string BrokenExpectation::describe() const {
  return fmt::format("expected {}, but {} ({})", expected, actual, place);
}

ExpectationWatcher::ExpectationWatcher(std::span<const Expectation> expectations,
                                       RecordReader& reader)
    : first_(reader.header().firstTick), played_(first_ - 1) {
  if (expectations.empty()) return;
  last_ = first_ + (reader.tickCount().value_or(0) - 1);
  for (const Expectation& each : expectations) {
    const std::optional<Tick> tick = each.moment.empty() ? last_ : tickOf(each.moment, reader);
    if (!tick) {
      refuse(each, "the replay has no tick rate, so a game time means nothing; give a tick");
    } else if (each.kind != Expectation::Kind::State) {
      others_.push_back({each, std::min(*tick, last_)});
    } else {
      (tick < first_ || tick > last_ ? others_ : states_).push_back({each, *tick});
    }
  }
  std::ranges::stable_sort(states_, {}, &Pending::tick);
  std::ranges::reverse(states_);
}

Tick ExpectationWatcher::nextPause() const { return states_.empty() ? never : states_.back().tick; }

void ExpectationWatcher::afterStep(Simulation& simulation) {
  const TickRecord& record = *simulation.record();
  const StepOutput& output = simulation.output();
  played_ = record.tick;
  summary_.rejectedNow.add(output.rejections.size(), record.commands.size());
  summary_.rejectedWhenRecorded.add(record.rejections.size(), record.commands.size());
  if (!others_.empty()) {
    for (const std::string& name : output.markers) firstMarkers_.try_emplace(name, played_);
  }
  for (; nextPause() == played_; states_.pop_back()) testState(states_.back(), simulation.model());
}

void ExpectationWatcher::testState(const Pending& pending, Model& model) {
  Buffer spare;
  const Schema schema = model.info().stateSchema;
  const std::optional<Bytes> view = viewOf(model, spare);
  if (!view) return refuse(pending.expectation, "the game has no save and no view; give it one");
  const std::optional<Error> error = errorFrom([&] {
    Condition condition(pending.expectation.text, schema);
    settle(pending, condition.isMetBy(*view) ? "" : condition.actualValues());
  });
  if (error) refuse(pending.expectation, error->message());
}

void ExpectationWatcher::testMarker(const Pending& pending, Tick end) {
  const std::string& name = pending.expectation.text;
  const auto found = firstMarkers_.find(name);
  if (found != firstMarkers_.end()) {
    const Tick came = found->second;
    settle(pending, came <= pending.tick ? "" : fmt::format("it came at tick {}", came.value));
    return;
  }
  const bool isOverdue = !pending.expectation.moment.empty() && played_ > pending.tick;
  if (played_ != end && !isOverdue) return;
  std::vector<std::string_view> names;
  // Each search goes through all the markers, so only the first few failures get one.
  constexpr std::size_t mostSearches = 20;
  if (summary_.broken.size() < mostSearches) {
    for (const auto& [each, tick] : firstMarkers_) names.push_back(each);
  }
  const auto nearest = nearestName(name, names, 2);
  settle(pending, fmt::format("it had not come by tick {}{}", played_.value,
                              nearest ? fmt::format(", though \"{}\" had", *nearest) : ""));
}

/// An empty `actual` means that the expectation was met.
void ExpectationWatcher::settle(const Pending& pending, const std::string& actual) {
  if (actual.empty()) {
    ++summary_.expectationsMet;
    return;
  }
  const Tick tick = std::max(first_, std::min(pending.tick, last_));
  summary_.broken.push_back(
      {pending.expectation.place, pending.expectation.describe(), actual, tick});
  isAboutEnd_.push_back(pending.expectation.moment.empty());
}

void ExpectationWatcher::refuse(const Expectation& expectation, const Message& problem) {
  if (!summary_.problem)
    summary_.problem = {.code = ErrorCode::BadInput, .place = expectation.place, .cause = problem};
}

RunSummary ExpectationWatcher::finish(const RecordReader& reader) {
  // The last tick of a replay that is cut off is not the end of its game.
  const Tick end = reader.ending().complete ? last_ : never;
  const RejectedShare& now = summary_.rejectedNow;
  for (const Pending& pending : others_) {
    const Expectation& expectation = pending.expectation;
    if (expectation.kind == Expectation::Kind::Marker) {
      testMarker(pending, end);
    } else if (played_ != end) {
      continue;
    } else if (expectation.kind == Expectation::Kind::State) {
      settle(pending, fmt::format("the replay has only ticks {} to {}", first_.value, last_.value));
    } else {
      settle(pending, now.fraction() <= expectation.mostRejected
                          ? ""
                          : fmt::format("{} were: {} of {}", formatPercent(now.fraction()),
                                        now.rejected, now.commands));
    }
  }
  if (end == never) {
    std::vector<BrokenExpectation> all = std::exchange(summary_.broken, {});
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (!isAboutEnd_[index]) summary_.broken.push_back(std::move(all[index]));
    }
  }
  std::ranges::stable_sort(summary_.broken, {}, &BrokenExpectation::tick);
  if (const auto original = originalShareIn(reader.ending()))
    summary_.rejectedWhenRecorded = *original;
  return summary_;
}

void judgeExpectations(CheckResult& result, const RunSummary& summary) {
  if (isUnplayable(result.verdict)) return;
  if (summary.problem) {
    result = {.verdict = Verdict::Incompatible,
              .cause = summary.problem->message(),
              .ticks = result.ticks};
    return;
  }
  if (summary.broken.empty()) return;
  const BrokenExpectation& first = summary.broken.front();
  if (isFailure(result.verdict)) {
    if (result.failingTick <= first.tick) return;
    result = {.ticks = result.ticks,
              .complete = result.complete,
              .hashesChecked = result.hashesChecked,
              .notes = {"Later it " + headlineOf(result) + "."}};
  }
  result.verdict = Verdict::Failed;
  result.cause = first.describe();
  result.failure = {Failure::Kind::Expectation, {first.expected}};
  result.failingTick = first.tick;
}

}  // namespace replay
