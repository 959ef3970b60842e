#include "cli/options/rewrite.h"

#include "cli/options/workers.h"
#include "cli/print/batch.h"

namespace replay::cli {

void RewriteOptions::declare(Arguments& arguments) {
  paths.declare(arguments);
  arguments.flag("--dry-run", request.isDryRun, "Say what would change, and write nothing");
  arguments.flag("--accept-rejections", request.bless.acceptRejections,
                 "Go on even if commands that were accepted are now rejected");
  Option& copy = output.declare(arguments);
  copy.required = false;
  copy.help = "Write a copy of the one replay, and leave that as it is";
  declareWorkerCount(arguments, check.workers);
  check.declareReuse(arguments);
  check.declare(arguments, SuiteChoice::Lookup::InFolders);
}

Exit RewriteOptions::run(Context& context, ReplaySelection selection,
                         const std::function<Exit(const std::string&, const Migration&)>& print) {
  if (!output.path.empty() && selection.files.size() > 1) {
    throw Error(ErrorCode::BadInput, "-o is for one replay; leave it out to rewrite each in place");
  }
  if (output.path.empty() && !output.write.format.empty()) {
    throw Error(ErrorCode::BadInput, "a replay keeps its format in place; give -o with --format");
  }
  std::function<void(RecordReader&)> writeCopy;
  if (!output.path.empty()) {
    output.prepare(context, selection.files.front().path);
    writeCopy = [&](RecordReader& renewed) {
      copy(renewed, *output.create(renewed.header(), renewed.tickCount(), &context.console));
    };
  }
  request.compression = output.write.compression;
  const Batch batch = check.plan(context, std::move(selection));
  BatchPrinter printer{.context = context, .total = batch.files.size(), .onError = onError};
  blessReplays(batch, request, writeCopy, printer.listener<Migration>(print));
  return printer.status;
}

}  // namespace replay::cli
