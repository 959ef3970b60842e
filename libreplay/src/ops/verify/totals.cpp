#include "ops/verify/totals.h"

namespace replay {
namespace {

/// Returns whether the report is the first of its group.
bool addToGroup(std::vector<FailureGroup>& groups, const VerifyReport& report) {
  constexpr std::size_t mostExamples = 5;
  const std::optional<Tick> tick = report.result.failingTick;
  const std::string signature = signatureOf(report.result);
  const auto found = std::ranges::find(groups, signature, &FailureGroup::signature);
  FailureGroup& group =
      found != groups.end() ? *found : groups.emplace_back(FailureGroup{signature});
  if (group.examples.size() < mostExamples) group.examples.push_back({report.file, tick});
  if (++group.size == 1 || tick < group.soonest) {
    group.reproduce = report.reproduce;
    group.soonest = tick;
  }
  return group.size == 1;
}

}  // namespace

bool VerifyTotals::add(const VerifyReport& report) {
  const CheckResult& result = report.result;
  ++count;
  if (report.kinds) {
    Coverage& all = coverage ? *coverage : coverage.emplace();
    for (const auto& [kind, use] : *report.kinds) {
      all[kind].accepted += use.accepted;
      all[kind].rejected += use.rejected;
    }
  }
  if (report.isExcused()) {
    ++excused;
    return true;
  }
  if (report.isQuarantined()) ++passingInQuarantine;
  ++verdicts[result.verdict];
  if (result.verdict == Verdict::Diverged) {
    divergences.insert(result.divergence);
    lacksExactFields = lacksExactFields || result.fieldsTick.value_or(never) > result.failingTick;
  }
  if (const std::optional<RunSummary>& summary = report.summary) {
    brokeExpectation = brokeExpectation || !summary->broken.empty();
    if (result.isOk() && summary->rejectedNow.fraction() > summary->rejectedWhenRecorded.fraction())
      ++worn;
  }
  return !result.isOk() && addToGroup(groups, report);
}

}  // namespace replay
