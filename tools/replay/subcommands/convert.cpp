#include <fmt/format.h>

#include <array>
#include <map>
#include <set>

#include "check/batch.h"
#include "cli/options/input.h"
#include "cli/options/jobs.h"
#include "cli/options/output.h"
#include "cli/print/path.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/endian.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

struct Job {
  std::string input;
  std::string output;
};

enum class Status : std::uint8_t { Converted, Incomplete, Skipped, Planned, Failed };
constexpr std::array statusNames = {"converted", "incomplete", "skipped", "planned", "failed"};

/// Encodes a job's result for a worker to send back: its status, then the type of each block that
/// was dropped.
Buffer resultOf(Status status, const Ending& ending = {}) {
  Buffer result = {static_cast<std::uint8_t>(status)};
  for (const UnknownBlock& block : ending.unknownBlocks) {
    if (block.safeToCopy) continue;
    result.resize(result.size() + sizeof block.type);
    storeLittle(&result[result.size() - sizeof block.type], block.type);
  }
  return result;
}

Ending endingIn(Bytes result) {
  Ending ending{.complete = static_cast<Status>(result.front()) != Status::Incomplete};
  for (std::size_t at = 1; at < result.size(); at += sizeof(std::uint16_t)) {
    ending.unknownBlocks.push_back({loadLittle<std::uint16_t>(&result[at])});
  }
  return ending;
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
    workers_.declare(arguments);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    if (output_.path.empty() == folder_.empty()) {
      throw Error(ErrorCode::BadInput, "give either -o FILE, or --out-dir FOLDER with --format");
    }
    if (!folder_.empty()) return runAll(context, planBatch(context));
    const Job job = planOne(context);
    return context.onInput(job.input, [&] { return report(context, job, convert(context, job)); });
  }

 private:
  Job planOne(Context& context) const {
    const std::vector<InputFile> files = paths_.expand(context.console, input_.read);
    if (files.size() > 1) {
      throw Error(ErrorCode::BadInput, fmt::format("-o takes one input, and there are {}; use "
                                                   "--out-dir FOLDER with --format",
                                                   files.size()));
    }
    if (output_.path == "-") output_.prepare(context);
    return {files.front().path, output_.path};
  }

  std::vector<Job> planBatch(Context& context) {
    if (output_.write.format.empty()) {
      throw Error(ErrorCode::BadInput, "--out-dir needs to know what to write; add --format rply");
    }
    // A replay on standard input has no name for an output, so here `-` is a list of paths.
    if (std::erase(paths_.paths, "-") > 0) paths_.listFile.assign(1, '-');
    const std::string extension(formatNamed(output_.write.format).suffixes.front().substr(1));
    std::vector<Job> jobs;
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
      const auto [writer, isNew] = writers.emplace(os::followLinks(output), jobs.size());
      if (!isNew) {
        throw Error(ErrorCode::BadInput,
                    fmt::format("{} and {} would both become {}; rename one, or pass "
                                "--keep-paths if their folders differ",
                                jobs[writer->second].input, file.path, output));
      }
      jobs.push_back({std::move(file.path), std::move(output)});
    }
    for (const Job& job : jobs) {
      const auto writer = writers.find(os::followLinks(job.input));
      if (writer != writers.end()) os::refuseToOverwrite(job.input, jobs[writer->second].output);
    }
    return jobs;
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

  Exit runAll(Context& context, const std::vector<Job>& jobs) {
    Exit status = Exit::Fine;
    const auto work = [&](std::size_t index, Pulse&) { return convert(context, jobs[index]); };
    runBatch(jobs.size(), {.jobs = workers_.count}, work, [&](std::size_t index, Outcome& outcome) {
      const Job& job = jobs[index];
      if (outcome.error) {
        context.fail(job.input, naming(job.input, *outcome.error));
        ++counts_[Status::Failed];
      }
      status = worse(status, outcome.error ? Exit::Trouble : report(context, job, outcome.bytes));
      context.console.progress(index + 1, jobs.size(), "files");
      return true;
    });
    std::string summary = counted(jobs.size(), "file");
    for (const auto& [each, count] : counts_) {
      summary += fmt::format(", {} {}", count, statusNames[static_cast<std::size_t>(each)]);
    }
    if (bytesWritten_ > 0) {
      summary += fmt::format("; {} became {}", formatSize(bytesRead_), formatSize(bytesWritten_));
    }
    context.json ? context.console.note(summary) : context.console.line(summary, Tone::Heading);
    return status;
  }

  Buffer convert(Context& context, const Job& job) const {
    if (skipsExisting_ && os::isRegularFile(job.output)) return resultOf(Status::Skipped);
    const OutputOptions output{job.output, output_.write};
    output.prepare(context, job.input);
    const auto reader = input_.open(context, job.input);
    if (isDryRun_) return resultOf(Status::Planned);
    if (!folder_.empty()) os::createFolders(os::folderOf(job.output));
    copy(*reader, *output.create(reader->header(), reader->tickCount(), &context.console));
    return resultOf(reader->ending().complete ? Status::Converted : Status::Incomplete,
                    reader->ending());
  }

  Exit report(Context& context, const Job& job, Bytes result) {
    const auto status = static_cast<Status>(result.front());
    ++counts_[status];
    if (status <= Status::Incomplete) {
      bytesRead_ += os::sizeOf(job.input);
      bytesWritten_ += os::sizeOf(job.output);
    }
    if (context.json) {
      JsonWriter out;
      writePath(writePath(out.beginObject(), "file", job.input), "output", job.output);
      context.console.json(out.member("status", statusNames[result.front()]).endObject());
    } else if (isDryRun_) {
      context.console.line(
          fmt::format("{}: {} -> {}", statusNames[result.front()], job.input, job.output));
    }
    return context.noteLosses(job.input, endingIn(result));
  }

  InputPaths paths_;
  InputOptions input_;
  OutputOptions output_;
  std::string folder_;
  bool keepsPaths_ = false;
  bool skipsExisting_ = false;
  bool isDryRun_ = false;
  JobOptions workers_;

  std::map<Status, std::size_t> counts_;
  std::uint64_t bytesRead_ = 0;
  std::uint64_t bytesWritten_ = 0;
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
