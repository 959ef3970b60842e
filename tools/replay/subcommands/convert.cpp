#include <fmt/format.h>

#include <array>
#include <map>
#include <set>

#include "cli/one_table.h"
#include "cli/options/input.h"
#include "cli/options/output.h"
#include "cli/options/workers.h"
#include "cli/print/path.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

struct Conversion {
  std::string input;
  std::string output;
  bool isSkipped = false;
};

enum class Status : std::uint8_t { Converted, Incomplete, Skipped, Planned, Failed };

const char* nameOf(Status status) {
  constexpr std::array names = {"converted", "incomplete", "skipped", "planned", "failed"};
  return names.at(static_cast<std::size_t>(status));
}

bool isProject(const std::string& path) {
  const Format* format = formatOfPath(path);
  return format != nullptr && isProjectOf(*format, path);
}

class Convert final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    paths_.notesOtherFiles = true;
    output_.declare(arguments).required = false;
    arguments.text("--out-dir", "FOLDER", folder_, "Write here, keeping the folders' structure");
    arguments.flag("--keep-paths", keepsPaths_, "Below --out-dir, keep each input's whole path");
    arguments.flag("--skip-existing", skipsExisting_, "Leave outputs that exist: resumes a batch");
    arguments.flag("--dry-run", isDryRun_, "Say what would be written, and write nothing");
    declareWorkerCount(arguments, workers_);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    if (output_.path.empty() == folder_.empty()) {
      throw Error(ErrorCode::BadInput, "give either -o FILE, or --out-dir FOLDER with --format");
    }
    if (!folder_.empty()) return runAll(context, planBatch(context));
    if (paths_.isBatch() && isTable(output_) && !isDryRun_ && !skipsExisting_) {
      return convertToOneTable(context, paths_.expand(context.console, input_.read), input_,
                               output_);
    }
    const Conversion conversion = planOne(context);
    return context.onInput(conversion.input, [&] { return convertOne(context, conversion); });
  }

 private:
  Conversion planOne(Context& context) const {
    const std::vector<InputFile> files = paths_.expand(context.console, input_.read);
    if (files.size() > 1) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("-o takes one input, and there are {}; use "
                              "--out-dir FOLDER with --format, or write one .csv",
                              files.size()));
    }
    if (output_.path == "-") output_.prepare(context);
    return conversionOf(files.front().path, output_.path);
  }

  std::vector<Conversion> planBatch(Context& context) {
    if (output_.write.format.empty()) {
      throw Error(ErrorCode::BadInput, "--out-dir needs to know what to write; add --format rply");
    }
    // A replay on standard input has no name for an output, so here `-` is a list of paths.
    if (std::erase(paths_.paths, "-") > 0) paths_.listFile.assign(1, '-');
    const std::string extension(formatNamed(output_.write.format).suffixes.front().substr(1));
    std::vector<Conversion> conversions;
    std::map<std::string, std::size_t> writers;
    std::vector<InputFile> files = paths_.expand(context.console, input_.read);
    std::erase_if(files, [&](const InputFile& file) { return isEarlierOutput(file); });
    std::set<std::string> movieOutputs;
    for (const InputFile& file : files) {
      if (!isProject(file.path)) movieOutputs.insert(outputOf(file, extension));
    }
    for (InputFile& file : files) {
      std::string output = outputOf(file, extension);
      // An editor's project usually lies beside the movie that was exported from it.
      if (isProject(file.path) && movieOutputs.contains(output)) {
        output = outputOf(file, os::extensionOf(file.path) + '.' + extension);
      }
      // In a folder that is converted in place, this is an output of the run that is being resumed.
      if (skipsExisting_ && os::isSameFile(file.path, output)) continue;
      const auto [writer, isNew] = writers.emplace(os::followLinks(output), conversions.size());
      if (!isNew) {
        throw Error(ErrorCode::BadInput,
                    fmt::format("{} and {} would both become {}; rename one, or pass "
                                "--keep-paths if their folders differ",
                                conversions[writer->second].input, file.path, output));
      }
      conversions.push_back(conversionOf(std::move(file.path), std::move(output)));
    }
    for (const Conversion& conversion : conversions) {
      const auto writer = writers.find(os::followLinks(conversion.input));
      if (writer != writers.end())
        os::refuseToOverwrite(conversion.input, conversions[writer->second].output);
    }
    return conversions;
  }

  [[nodiscard]] std::string outputOf(const InputFile& file, const std::string& extension) const {
    const std::string place = keepsPaths_ ? os::madeRelative(file.path) : file.relative;
    return os::joinPath(folder_, os::withExtension(place, extension));
  }

  /// Whether it was found only because --out-dir lies inside a folder that was named.
  [[nodiscard]] bool isEarlierOutput(const InputFile& file) const {
    const std::string named = file.path.substr(0, file.path.size() - file.relative.size()) + ".";
    return file.relative.find('/') != std::string::npos && os::isWithin(file.path, folder_) &&
           !os::isWithin(named, folder_);
  }

  Exit runAll(Context& context, const std::vector<Conversion>& conversions) {
    Exit status = Exit::Fine;
    WorkerPool(jobFor(context, conversions), workers_)
        .run(conversions.size(), [&](std::size_t index, const JobResult& result) {
          const Conversion& conversion = conversions[index];
          if (result.error) {
            context.fail(conversion.input, result.error->asError().in(conversion.input));
            ++counts_[Status::Failed];
          }
          Ending ending{result.check.complete};
          for (const std::uint16_t type : result.droppedBlockTypes)
            ending.unknownBlocks.push_back({type});
          status =
              worse(status, result.error ? Exit::Trouble : report(context, conversion, ending));
          context.console.progress(index + 1, conversions.size(), "files");
          return true;
        });
    std::string summary = counted(conversions.size(), "file");
    for (const auto& [each, count] : counts_) {
      summary += fmt::format(", {} {}", count, nameOf(each));
    }
    if (bytesWritten_ > 0) {
      summary += fmt::format("; {} became {}", formatSize(bytesRead_), formatSize(bytesWritten_));
    }
    context.json ? context.console.note(summary) : context.console.line(summary, Tone::Heading);
    return status;
  }

  Job jobFor(Context& context, const std::vector<Conversion>& conversions) {
    const WriteOptions& write = output_.write;
    Job job{.task = Task::Convert,
            .output = {{}, "", write.format, write.compression, write.overwrite, true, isDryRun_}};
    std::vector<InputFile> files;
    files.reserve(conversions.size());
    for (const Conversion& conversion : conversions) files.push_back({conversion.input});
    input_.addTo(job, files);
    for (std::size_t index = 0; index < conversions.size(); ++index) {
      const auto& [input, output, isSkipped] = conversions[index];
      job.output.paths.push_back(isSkipped ? "" : output);
      const OutputOptions options{output, write};
      const auto refusal = isSkipped
                               ? std::nullopt
                               : errorFrom([&] { options.prepare(context, files[index].path); });
      if (refusal) job.inputs[index].problem = refusal->message();
    }
    workers_.note = input_.notePrinter();
    return job;
  }

  [[nodiscard]] Conversion conversionOf(std::string input, std::string output) const {
    const bool isSkipped = skipsExisting_ && os::isRegularFile(output);
    return {std::move(input), std::move(output), isSkipped};
  }

  Exit convertOne(Context& context, const Conversion& conversion) {
    if (conversion.isSkipped) return report(context, conversion, {});
    output_.prepare(context, conversion.input);
    const auto reader = input_.open(context, conversion.input);
    if (isDryRun_) return report(context, conversion, {});
    copy(*reader, *output_.create(reader->header(), reader->tickCount(), &context.console));
    return report(context, conversion, reader->ending());
  }

  Exit report(Context& context, const Conversion& conversion, const Ending& ending) {
    const Status done = ending.complete ? Status::Converted : Status::Incomplete;
    const Status status = conversion.isSkipped ? Status::Skipped
                          : isDryRun_          ? Status::Planned
                                               : done;
    ++counts_[status];
    if (status <= Status::Incomplete) {
      bytesRead_ += os::sizeOf(conversion.input);
      bytesWritten_ += os::sizeOf(conversion.output);
    }
    if (context.json) {
      JsonWriter out;
      writePath(writePath(out.beginObject(), "file", conversion.input), "output",
                conversion.output);
      context.console.json(out.member("status", nameOf(status)).endObject());
    } else if (isDryRun_) {
      context.console.line(
          fmt::format("{}: {} -> {}", nameOf(status), conversion.input, conversion.output));
    }
    return context.noteLosses(conversion.input, ending);
  }

  InputPaths paths_;
  InputOptions input_;
  OutputOptions output_;
  std::string folder_;
  bool keepsPaths_ = false;
  bool skipsExisting_ = false;
  bool isDryRun_ = false;
  Workers workers_;

  std::map<Status, std::size_t> counts_;
  std::uint64_t bytesRead_ = 0;
  std::uint64_t bytesWritten_ = 0;
};

}  // namespace

Subcommand convertCommand() {
  return {.name = "convert",
          .summary = "Convert between .rply, the text form, CSV and real games' replays",
          .examples = {"convert game.rply -o game.jsonl", "convert demo.lmp -o demo.rply",
                       "convert matches/ -o all.csv",
                       "convert matches/ --out-dir archive --format rply --compression max"},
          .create = createAction<Convert>};
}

}  // namespace replay::cli
