#include "ops/verify/totals.h"

namespace replay {
namespace {

/// Returns whether the report is the first of its group.
bool addToGroup(VerifyTotals& totals, const VerifyReport& report) {
  constexpr std::size_t mostExamples = 3;
  const std::optional<Tick> tick = firstBadTickOf(report.result);
  const std::string name = groupOf(report);
  const auto [entry, isNew] = totals.groupPositions.try_emplace(name, totals.groups.size());
  if (isNew) totals.groups.push_back({name});
  FailureGroup& group = totals.groups[entry->second];
  if (!report.resembles.empty()) ++group.untraced;
  if (const Lead* lead = report.leadOfGroup(); lead != nullptr && !group.lead) {
    group.lead = *lead;
    if (hasExactFields(report.result)) group.fields = {{report.result.fields.listed.front()}, 1};
  }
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
  causes.add(report);
  if (const auto& version = report.versions.recorded) {
    versions.insert(*version);
    if (report.isAsRecorded == false) ++fallbacks[*version];
  }
  if (report.versions.differ() && !foundNoFault(result.verdict)) ++ofOtherVersions;
  hasUnreproduced = hasUnreproduced || (report.recordedCrash && foundNoFault(result.verdict));
  isAsRecorded = isAsRecorded || report.isAsRecorded.has_value();
  // Such a replay gets advice of its own. To bless it would hide that the engines disagree.
  if (result.verdict == Verdict::Diverged && !report.isOfOtherEngine()) {
    divergences.insert(result.divergence);
    lacksExactFields = lacksExactFields || result.fieldsTick.value_or(never) > result.failingTick;
    lacksLeads = lacksLeads || (!report.usesBaseline && !result.comparesBuilds);
  }
  if (const std::optional<RunSummary>& summary = report.summary) {
    brokeExpectation = brokeExpectation || !summary->broken.empty();
    if (result.isOk() && summary->rejectedNow.fraction() > summary->rejectedWhenRecorded.fraction())
      ++worn;
  }
  return !result.isOk() && addToGroup(*this, report);
}

}  // namespace replay
