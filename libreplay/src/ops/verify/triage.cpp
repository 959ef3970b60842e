#include "ops/verify/triage.h"

#include "edit/match_diff.h"
#include "ops/verify/as_recorded.h"

namespace replay {
namespace {

bool hasAnyModel(const Batch& batch) {
  bool has = !batch.job.model.name.empty();
  for (std::size_t index = 0; index < batch.files.size() && !has; ++index)
    errorFrom([&] { has = batch.models.find(batch.open(index)->header()).has_value(); });
  return has;
}

}  // namespace

std::vector<VerifyReport> triageReplays(const Batch& batch,
                                        const std::function<void(std::size_t)>& onProgress) {
  const std::vector<std::size_t> all = replaysOfShard(batch, {});
  const VerifyRequest request{.ignoresQuarantine = true};
  std::size_t done = 0;
  const auto count = [&](const VerifyReport& /*report*/) {
    onProgress(++done);
    return true;
  };
  if (batch.isAsRecorded()) return verifyAsRecorded(batch, all, request, count);
  std::vector<VerifyReport> reports;
  const auto keep = [&](VerifyReport& report) {
    return count(reports.emplace_back(std::move(report)));
  };
  if (hasAnyModel(batch)) {
    verifyReplays(batch, all, request, keep);
    return reports;
  }
  for (const std::size_t position : all) {
    VerifyReport report{batch.files[position].path};
    if (const auto error =
            errorFrom([&] { report = unplayedReport(report.file, *batch.open(position)); }))
      report.result = {verdictOfUnreadable(*error), error->message()};
    keep(report);
  }
  return reports;
}

bool isOneMatch(std::span<const std::string> paths,
                const std::function<std::unique_ptr<RecordReader>(const std::string&)>& open) {
  if (paths.size() > mostPeerFiles) return false;
  std::map<std::tuple<std::string, std::uint64_t, std::string>, std::size_t> setUps;
  std::size_t readable = 0;
  std::size_t mostAlike = 0;
  std::size_t crashes = 0;
  for (const std::string& path : paths) {
    // The comparison reports a file that cannot be read.
    errorFrom([&] {
      const auto reader = open(path);
      const Header& header = reader->header();
      ++readable;
      mostAlike = std::max(mostAlike, ++setUps[{header.model.name, header.seed, header.config}]);
      if (unplayedReport(path, *reader).recordedCrash) ++crashes;
    });
  }
  return readable < 2 || (2 * mostAlike > readable && 2 * crashes <= readable);
}

}  // namespace replay
