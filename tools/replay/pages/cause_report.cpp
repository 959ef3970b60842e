#include "cli/pages/cause_report.h"

#include <fmt/format.h>

#include "cli/pages/cause_pages.h"
#include "cli/pages/replay_report.h"
#include "cli/pages/sharing.h"
#include "core/error_from.h"
#include "ops/verify/triage.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

PageFile partIn(const std::string& folder, const std::string& name) {
  return {.path = os::joinPath(folder, name), .overwrites = true, .announces = false};
}

/// Writes the page of a large cause's shortest replay. Returns its name, or nothing if it has
/// none.
std::string writeShortest(Context& context, const CheckOptions& check, const Cause& cause,
                          const std::string& folder, std::size_t number) {
  constexpr std::size_t mostReplayPages = 10;
  const VerifyReport& report = cause.shortest;
  // Each run of a game that hangs takes the whole timeout.
  if (number > mostReplayPages || isUnplayable(report.result.verdict) ||
      report.result.verdict == Verdict::Timeout || !os::isRegularFile(report.file))
    return "";
  std::string name = fmt::format("replay-{}.html", number);
  ComparedFiles one;
  one.paths = {report.file};
  const std::optional<Error> error =
      errorFrom([&] { writeReplayReport(context, check, std::move(one), partIn(folder, name)); });
  if (!error) return name;
  context.console.note(error->in(report.file).message());
  return "";
}

/// Returns the links to them.
std::vector<std::string> writeCausePages(Context& context, const CheckOptions& options,
                                         const CausePages& pages, const PageFile& table,
                                         const std::string& folder, const Batch& batch) {
  constexpr std::size_t mostPages = 200;
  os::createFolders(folder);
  // An earlier run may have found more causes.
  for (std::size_t number = 1; number <= mostPages; ++number) {
    for (const char* kind : {"cause", "replay"})
      os::removeFile(os::joinPath(folder, fmt::format("{}-{}.html", kind, number)));
  }
  const CheckOptions check = options.isAsRecorded ? options.withoutOtherBuild() : options;
  std::vector<std::string> links;
  for (const Cause& cause : pages.causes) {
    if (cause.isFine || links.size() == mostPages) break;
    const std::size_t number = links.size() + 1;
    const std::string name = fmt::format("cause-{}.html", number);
    std::string command = check.commandFor(context, "verify", pages.names[cause.positions.front()]);
    command = withoutCommandsOf(batch.job, command);
    const std::string html =
        pages.pageOf(cause, "../" + os::fileNameOf(table.path),
                     writeShortest(context, check, cause, folder, number), command);
    partIn(folder, name).write(context, html, "", "");
    links.push_back(os::fileNameOf(folder) + "/" + name);
  }
  return links;
}

}  // namespace

Exit writeCauseReport(Context& context, CheckOptions check, const std::vector<std::string>& paths,
                      const std::string& input, const PageFile& output) {
  const std::string folder = os::withExtension(output.path, "causes");
  if (output.path != "-" && !output.overwrites && os::exists(folder))
    throw Error(ErrorCode::Io, folder,
                "it exists; choose another name, or " + Message(Remedy::Overwrite));
  check.workers.quiet = true;
  ReplaySelection selection{check.findSuite()};
  for (const std::string& path : paths) selection.files.push_back({path});
  const Batch batch = check.plan(context, std::move(selection));
  std::vector<VerifyReport> reports = triageReplays(batch, [&](std::size_t done) {
    context.console.progress(done, batch.files.size(), "replays");
  });
  const std::vector<Cause> causes = groupByCause(reports);
  const std::vector<std::string> names = allAsShared(paths);
  const CausePages pages{reports, names, causes};
  // The pages quote the replays.
  for (const std::string& path : paths)
    if (output.path != "-")
      os::keepNewFilesAsPrivateAs(path, os::normalPath(os::folderOf(output.path)));
  const std::vector<std::string> links =
      output.path == "-" ? std::vector<std::string>()
                         : writeCausePages(context, check, pages, output, folder, batch);
  output.write(context, pages.table(links), input, pages.headline());
  Exit status = Exit::Fine;
  for (const Cause& cause : causes) {
    const CheckResult& result = cause.shortest.result;
    const bool isAbsent = result.verdict == Verdict::Unchecked && !cause.shortest.versions.recorded;
    if (!isUnplayable(result.verdict) && !isAbsent) continue;
    context.console.error(result.cause.about(cause.shortest.file));
    status = Exit::Trouble;
  }
  return status;
}

}  // namespace replay::cli
