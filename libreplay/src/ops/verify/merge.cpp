#include "ops/verify/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "convert/text_lines.h"
#include "core/buffered_input.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

class Merger {
 public:
  void read(const std::string& path) {
    BufferedInput input(path == "-" ? os::standardInput() : os::openInput(path));
    skipByteOrderMark(input);
    for (std::size_t number = 1; !input.peek(1).empty(); ++number) {
      const std::string_view line = input.takeLine();
      if (line.find_first_not_of(" \t\r\n") == std::string_view::npos) continue;
      try {
        add(parse(line));
      } catch (const Error& error) {
        throw error.at(fmt::format("line {}", number)).in(input.name());
      }
    }
  }

  MergedReports finish() {
    if (reports_.empty()) {
      throw Error(ErrorCode::BadInput, "there is no result to merge; check that the shards ran");
    }
    std::ranges::stable_sort(reports_, {}, [](const VerifyReport& report) {
      return report.place ? report.place->position : SIZE_MAX;
    });
    std::size_t total = reports_.size() + corpusSize_.value_or(0) - placed_.size();
    for (const auto& [size, runs] : runsOfSize_) total += runs.count * size - runs.reports;
    return {std::move(reports_), total};
  }

 private:
  /// The runs that have one number of replays. Their lines may come in any order.
  struct Runs {
    std::map<std::size_t, std::size_t> reportsAtPosition;
    std::size_t count = 0;
    std::size_t reports = 0;
  };

  VerifyReport parse(std::string_view line) try {
    return readReport(document_.parse(line.substr(0, line.find_last_not_of("\r\n") + 1)));
  } catch (const Error& error) {
    throw Error(error.code(),
                "it is not a line from " + Message(Remedy::JsonResults) + ": " + error.message());
  }

  void add(VerifyReport report) {
    if (report.place) {
      if (corpusSize_.value_or(report.place->total) != report.place->total) {
        throw Error(
            ErrorCode::BadInput,
            "its shard is of another corpus than the earlier ones; give each the same paths");
      }
      corpusSize_ = report.place->total;
      if (!placed_.insert(report.place->position).second) {
        throw Error(
            ErrorCode::BadInput,
            fmt::format("{} has been reported already; merge each shard once, and give each "
                        "the same paths and the same N",
                        report.file));
      }
    }
    if (const auto& place = report.placeInRun) {
      Runs& runs = runsOfSize_[place->total];
      runs.count = std::max(runs.count, ++runs.reportsAtPosition[place->position]);
      ++runs.reports;
    }
    reports_.push_back(std::move(report));
  }

  JsonDocument document_;
  std::vector<VerifyReport> reports_;
  std::optional<std::size_t> corpusSize_;
  std::set<std::size_t> placed_;
  std::map<std::size_t, Runs> runsOfSize_;
};

}  // namespace

MergedReports mergeReports(const std::vector<std::string>& paths) {
  Merger merger;
  for (const std::string& path : paths) {
    if (!os::isFolder(path)) {
      merger.read(path);
      continue;
    }
    for (const std::string& file : os::filesBelow(path)) {
      if (os::extensionOf(file).starts_with("json")) merger.read(os::joinPath(path, file));
    }
  }
  return merger.finish();
}

}  // namespace replay
