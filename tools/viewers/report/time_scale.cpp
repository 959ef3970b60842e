#include "report/time_scale.h"

#include <algorithm>
#include <limits>

#include "report/packing.h"

namespace replay::report {

void TimeScale::add(const TickRecord& record) {
  const TickRate rate = header_.model.tickRate;
  const double paced = rate.ticks == 0 ? 0 : 1e6 * rate.seconds / rate.ticks;
  const double length = record.microseconds ? *record.microseconds : paced;
  if (stretches_.empty() || stretches_.back().tickMicroseconds != length) {
    const bool startsMeasured = stretches_.empty() && record.microseconds;
    stretches_.push_back(
        {record.tick, startsMeasured ? GameTime(header_.startMicroseconds) : clock_.now(), length});
  }
  clock_.pass(record);
}

/// Extends each stretch for as long as one tick length puts all its ticks within `error`.
std::vector<TimeScale::Stretch> TimeScale::merged(double error) const {
  std::vector<Stretch> result;
  for (std::size_t next = 0; next < stretches_.size();) {
    Stretch& stretch = result.emplace_back(stretches_[next]);
    double least = 0;
    double most = std::numeric_limits<double>::infinity();
    std::size_t end = next + 1;
    for (; end < stretches_.size(); ++end) {
      const auto ticks = static_cast<double>(stretches_[end].first - stretch.first);
      const auto time = static_cast<double>((stretches_[end].start - stretch.start).count());
      least = std::max(least, (time - error) / ticks);
      most = std::min(most, (time + error) / ticks);
      if (least > most) break;
      stretch.tickMicroseconds = std::clamp(time / ticks, least, most);
    }
    next = std::max(end - 1, next + 1);
  }
  return result;
}

std::string TimeScale::packedSteps(const std::vector<Stretch>& stretches) {
  JsonWriter steps;
  Stretch before;
  steps.beginArray();
  for (const Stretch& stretch : stretches) {
    steps.beginArray().value(stretch.first - before.first);
    steps.real(static_cast<double>((stretch.start - before.start).count()));
    steps.real(stretch.tickMicroseconds).endArray();
    before = stretch;
  }
  return packed(steps.endArray().text());
}

void TimeScale::write(JsonWriter& out) const {
  if (!clock_.isKnown() || stretches_.empty()) {
    out.null();
    return;
  }
  // Only exact times are sure to lead to the same tick on the command line. Lengths in whole
  // milliseconds pack well, so many more of those fit.
  constexpr std::size_t mostExactStretches = 100'000;
  constexpr std::size_t mostBytes = 150'000;
  constexpr std::size_t mostMergedStretches = 10'000;
  std::int64_t error = 0;
  std::string content = stretches_.size() <= mostExactStretches ? packedSteps(stretches_) : "";
  if (content.empty() || content.size() > mostBytes) {
    std::vector<Stretch> stretches = stretches_;
    while (stretches.size() > mostMergedStretches) {
      error = std::max<std::int64_t>(2 * error, 500);
      stretches = merged(static_cast<double>(error));
    }
    content = packedSteps(stretches);
  }
  out.beginObject().member("errorMicroseconds", error).member("stretches", content).endObject();
}

}  // namespace replay::report
