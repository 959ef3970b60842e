#include <fmt/core.h>

#include <map>

#include "cli/options/input.h"
#include "cli/options/output.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

struct Job {
  std::string input;
  std::string output;
};

class Convert final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    output_.declare(arguments).required = false;
    arguments.text("--out-dir", "FOLDER", folder_, "Write here, keeping the folders' structure");
    arguments.flag("--skip-existing", skipsExisting_, "Leave outputs that exist: resumes a batch");
    arguments.flag("--dry-run", isDryRun_, "Say what would be written, and write nothing");
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    if (output_.path.empty() == folder_.empty()) {
      throw Error(ErrorCode::BadInput, "give either -o FILE, or --out-dir FOLDER with --format");
    }
    const std::vector<Job> jobs = folder_.empty() ? planOne(context) : planBatch();
    Exit status = Exit::Fine;
    for (const Job& job : jobs) {
      status = worse(status, context.onInput(job.input, [&] { return convert(context, job); }));
    }
    return status;
  }

 private:
  std::vector<Job> planOne(Context& context) const {
    const std::vector<InputFile> files = paths_.expand(input_.read);
    if (files.size() > 1) {
      throw Error(ErrorCode::BadInput, fmt::format("-o takes one input, and there are {}; use "
                                                   "--out-dir FOLDER with --format",
                                                   files.size()));
    }
    if (output_.path == "-") output_.prepare(context, {});
    return {{files.front().path, output_.path}};
  }

  std::vector<Job> planBatch() {
    if (output_.write.format.empty()) {
      throw Error(ErrorCode::BadInput, "--out-dir needs to know what to write; add --format rply");
    }
    // A replay on standard input has no name for an output, so here `-` is a list of paths.
    if (std::erase(paths_.paths, "-") > 0) paths_.listFile = "-";
    const std::string extension(formatNamed(output_.write.format).suffixes.front().substr(1));
    std::vector<Job> jobs;
    std::map<std::string, std::size_t> writers;
    for (InputFile& file : paths_.expand(input_.read)) {
      std::string output = os::joinPath(folder_, os::withExtension(file.relative, extension));
      const auto [writer, isNew] = writers.emplace(os::followLinks(output), jobs.size());
      if (!isNew) {
        throw Error(ErrorCode::BadInput,
                    fmt::format("{} and {} would both become {}; rename one, or convert them to "
                                "separate folders",
                                jobs[writer->second].input, file.path, output));
      }
      jobs.push_back({std::move(file.path), std::move(output)});
    }
    for (const Job& job : jobs) {
      const auto writer = writers.find(os::followLinks(job.input));
      if (writer != writers.end()) refuseToOverwrite(job.input, jobs[writer->second].output);
    }
    return jobs;
  }

  Exit convert(Context& context, const Job& job) const {
    if (skipsExisting_ && os::isRegularFile(job.output)) return report(context, job, "skipped");
    const OutputOptions output{job.output, output_.write};
    output.prepare(context, {job.input});
    const auto reader = input_.open(context, job.input);
    if (isDryRun_) return report(context, job, "planned");
    if (!folder_.empty()) os::createFolders(os::folderOf(job.output));
    copy(*reader, *output.create(reader->header(), reader->tickCount()));
    report(context, job, reader->ending().complete ? "converted" : "incomplete");
    return context.noteLosses(reader->name(), reader->ending());
  }

  Exit report(Context& context, const Job& job, std::string_view status) const {
    if (context.json) {
      JsonWriter out;
      out.beginObject().member("file", job.input).member("output", job.output);
      context.console.json(out.member("status", status).endObject());
    } else if (isDryRun_) {
      context.console.line(fmt::format("{}: {} -> {}", status, job.input, job.output));
    }
    return Exit::Fine;
  }

  InputPaths paths_;
  InputOptions input_;
  OutputOptions output_;
  std::string folder_;
  bool skipsExisting_ = false;
  bool isDryRun_ = false;
};

}  // namespace

Subcommand convertCommand() {
  return {.name = "convert",
          .summary = "Convert between .rply, the text form, CSV and real games' replays",
          .examples = {"convert game.rply -o game.jsonl", "convert demo.lmp -o demo.rply",
                       "convert matches/ --out-dir archive --format rply --compression max"},
          .create = createAction<Convert>};
}

}  // namespace replay::cli
