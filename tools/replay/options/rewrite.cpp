#include "cli/options/rewrite.h"

#include <fmt/format.h>

#include "os/file.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

std::string_view formatOf(const std::string& path, const ReadOptions& options) {
  if (!options.format.empty()) return formatNamed(options.format).name;
  BufferedInput input(os::openInput(path));
  for (const Format& format : allFormats()) {
    if (format.hasSignature != nullptr && format.hasSignature(input)) return format.name;
  }
  const Format* named = formatOfPath(path);
  // Reading it will say what is wrong.
  return named != nullptr ? named->name : "rply";
}

}  // namespace

void RewriteOptions::declare(Arguments& arguments) {
  paths.declare(arguments);
  arguments.flag("--dry-run", dryRun, "Say what would change, and write nothing");
  arguments.flag("--accept-rejections", acceptRejections,
                 "Go on even if commands that were accepted are now rejected");
  Option& copy = output.declare(arguments);
  copy.required = false;
  copy.help = "Write a copy of the one replay, and leave that as it is";
  jobs.declare(arguments);
  subjects.declare(arguments);
}

std::vector<InputFile> RewriteOptions::prepare(Context& context) {
  std::vector<InputFile> files = paths.expand(context.console, subjects.input.read);
  if (!output.path.empty() && files.size() > 1) {
    throw Error(ErrorCode::BadInput, "-o is for one replay; leave it out to rewrite each in place");
  }
  if (output.path.empty() && !output.write.format.empty()) {
    throw Error(ErrorCode::BadInput, "a replay keeps its format in place; give -o with --format");
  }
  if (!output.path.empty()) output.prepare(context, files.front().path);
  subjects.prepare(context, files);
  return files;
}

BlessOptions RewriteOptions::blessingOf(const std::string& path) const {
  OutputOptions target = output;
  const bool inPlace = output.path.empty();
  if (inPlace && (path == "-" || (os::exists(path) && !os::isRegularFile(path)))) {
    if (!dryRun) throw Error(ErrorCode::BadInput, path + ": a pipe cannot be rewritten; give -o");
  } else if (inPlace) {
    target.path = path;
    target.replaces = os::stampOf(path);
    target.write.format = formatOf(path, subjects.input.read);
    if (target.write.format != "rply" && target.write.format != "jsonl") {
      throw Error(ErrorCode::Unsupported,
                  fmt::format("{}: {} has no place for hashes; write a .rply copy with -o", path,
                              target.write.format));
    }
  }
  BlessOptions options{.acceptRejections = acceptRejections,
                       .alwaysWrite = !inPlace,
                       .inPlace = inPlace,
                       .outwaitsClock = !clockWasOutwaited};
  if (!dryRun) {
    options.create = [target](const Header& header, std::int64_t ticks) {
      return target.create(header, ticks);
    };
  }
  return options;
}

}  // namespace replay::cli
