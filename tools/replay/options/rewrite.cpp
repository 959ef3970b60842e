#include "cli/options/rewrite.h"

#include "cli/options/workers.h"
#include "jobs/checks.h"
#include "replay/reader.h"

namespace replay::cli {

void RewriteOptions::declare(Arguments& arguments) {
  paths.declare(arguments);
  arguments.flag("--dry-run", check.job.output.isDryRun,
                 "Say what would change, and write nothing");
  arguments.flag("--accept-rejections", check.job.bless.acceptRejections,
                 "Go on even if commands that were accepted are now rejected");
  Option& copy = output.declare(arguments);
  copy.required = false;
  copy.help = "Write a copy of the one replay, and leave that as it is";
  declareWorkerCount(arguments, check.workers);
  check.declareReuse(arguments);
  check.declare(arguments, SuiteOptions::Lookup::InFolders);
}

Exit RewriteOptions::run(Context& context, Task task,
                         const std::function<Exit(const std::string&, const Migration&)>& print) {
  const std::vector<InputFile> files =
      leavesQuarantined ? check.withoutQuarantined(context, paths) : check.replays(context, paths);
  if (!output.path.empty() && files.size() > 1) {
    throw Error(ErrorCode::BadInput, "-o is for one replay; leave it out to rewrite each in place");
  }
  if (output.path.empty() && !output.write.format.empty()) {
    throw Error(ErrorCode::BadInput, "a replay keeps its format in place; give -o with --format");
  }
  // A worker cannot write to standard output, so this process writes the copy.
  std::optional<os::SharedFile> result;
  if (!output.path.empty()) {
    output.prepare(context, files.front().path);
    check.job.output.sharedFile = result.emplace().path();
  }
  check.job.output.compression = output.write.compression;
  check.prepare(context, files);
  check.job.task = task;
  requireTestableExpectations(check.job, check.workers);
  return check.forEachInput(context, task, [&](const std::string& path, const JobResult& done) {
    const Migration migration = migrationOf(done);
    if (result && migration.blessing.written) {
      Reader renewed(os::SharedFile::read(result->path(), path));
      copy(renewed, *output.create(renewed.header(), renewed.tickCount(), &context.console));
    }
    return print(path, migration);
  });
}

}  // namespace replay::cli
