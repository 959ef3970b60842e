#include "ops/verify/as_recorded.h"

#include "ops/verify/causes.h"
#include "ops/verify/fixes.h"

namespace replay {
namespace {

/// The replays that one build plays.
struct ReplaysOfBuild {
  std::string version;  // That of any of them.
  std::vector<std::size_t> positions;
};

/// The key is the version, or nothing for all that have no build of their own.
std::map<std::optional<std::string>, ReplaysOfBuild> sortByBuild(
    const Batch& batch, const std::vector<std::size_t>& positions) {
  std::map<std::optional<std::string>, ReplaysOfBuild> builds;
  for (const std::size_t position : positions) {
    std::string version;
    // A file that cannot be opened gets that as its verdict, on any build.
    errorFrom(
        [&] { version = openInput(batch.job, position, batch.models)->header().model.version; });
    ReplaysOfBuild& build =
        builds[batch.hasBuildOf(version) ? std::optional(version) : std::nullopt];
    build.version = version;
    build.positions.push_back(position);
  }
  return builds;
}

/// On any other build, a crash that is gone is what a fix looks like. On the build that recorded
/// it, it is something in the file that the game has not confirmed.
void judgeRecordedCrash(VerifyReport& report) {
  CheckResult& result = report.result;
  if (report.isAsRecorded != true || !report.recordedCrash || !foundNoFault(result.verdict)) return;
  result.verdict = Verdict::Unchecked;
  result.cause = "its own build does not reproduce the crash that it records";
}

}  // namespace

std::vector<VerifyReport> verifyAsRecorded(const Batch& batch,
                                           const std::vector<std::size_t>& positions,
                                           VerifyRequest request,
                                           const std::function<bool(const VerifyReport&)>& goesOn) {
  std::vector<PlacedReport> placed;
  bool isStopped = false;
  for (const auto& entry : sortByBuild(batch, positions)) {
    const ReplaysOfBuild& build = entry.second;
    const std::size_t first = placed.size();
    const auto take = [&](VerifyReport& report) {
      const Versions& versions = report.versions;
      if (versions.recorded)
        report.isAsRecorded = entry.first || versions.recorded == versions.model;
      judgeRecordedCrash(report);
      isStopped = !goesOn(report);
      placed.push_back({build.positions[placed.size() - first], std::move(report)});
      return !isStopped;
    };
    request.model = "";
    if (const auto trouble = errorFrom([&] { request.model = batch.modelFor(build.version); })) {
      for (const std::size_t position : build.positions) {
        VerifyReport report = reportWithoutBuild(batch, position, request, *trouble);
        if (!take(report)) break;
      }
    } else {
      verifyReplays(batch, build.positions, request, take);
    }
    if (!batch.job.otherBuild.empty())
      judgeFixes(batch, request.model.value_or(""), std::span(placed).subspan(first));
    if (isStopped) break;
  }
  std::ranges::sort(placed, {}, &PlacedReport::position);
  std::vector<VerifyReport> reports;
  reports.reserve(placed.size());
  for (PlacedReport& each : placed) reports.push_back(std::move(each.report));
  groupByCause(reports);
  return reports;
}

}  // namespace replay
