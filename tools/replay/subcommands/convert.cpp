#include "ops/convert.h"

#include <fmt/format.h>

#include "cli/options/checking.h"
#include "cli/options/output.h"
#include "cli/options/workers.h"
#include "cli/print/batch.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "container/late_history.h"
#include "convert/formats.h"
#include "core/text.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

class Convert final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    paths_.notesOtherFiles = true;
    output_.declare(arguments).required = false;
    arguments.text("--out-dir", "FOLDER", request_.folder,
                   "Write here, keeping the folders' structure");
    arguments.flag("--keep-paths", request_.keepsPaths,
                   "Below --out-dir, keep each input's whole path");
    arguments.flag("--skip-existing", request_.skipsExisting,
                   "Leave outputs that exist: resumes a batch");
    arguments.flag("--dry-run", request_.isDryRun, "Say what would be written, and write nothing");
    declareWorkerCount(arguments, batch_.workers);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    if (output_.path.empty() == request_.folder.empty()) {
      throw Error(ErrorCode::BadInput, "give either -o FILE, or --out-dir FOLDER with --format");
    }
    request_.format = output_.write.format;
    request_.compression = output_.write.compression;
    request_.overwrite = output_.write.overwrite;
    if (!request_.folder.empty()) return convertToFolder(context);
    const std::vector<InputFile> files = paths_.expand(context.console, input_.read);
    const bool isTable = output_.format() != nullptr && output_.format()->name == "csv";
    if (paths_.isBatch() && isTable && !request_.isDryRun && !request_.skipsExisting)
      return convertToTable(context, files);
    if (files.size() > 1) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("-o takes one input, and there are {}; use "
                              "--out-dir FOLDER with --format, or write one .csv",
                              files.size()));
    }
    if (output_.path == "-") output_.prepare(context);
    Conversion conversion = request_.plan(files.front().path, output_.path);
    return context.onInput(conversion.input, [&] {
      if (conversion.status == Conversion::Status::Planned) {
        output_.prepare(context, conversion.input);
        request_.convert(*open(context, conversion.input), conversion, input_.notePrinter());
      }
      return report(context, conversion);
    });
  }

 private:
  /// A journal's late history is found only in an input that can seek. So a pipe that may bring
  /// some is read to its end first.
  std::unique_ptr<RecordReader> open(const Context& context, const std::string& path) const {
    if (path != "-" || input_.follows) return input_.open(context, path);
    auto input = std::make_unique<BufferedInput>(os::standardInput());
    if (input->size() || !rplyFormat().hasSignature(*input) || !LateHistory::isAnnouncedIn(*input))
      return openReplay(std::move(input), input_.with(context));
    os::ScratchFile spool(input->name());
    os::copyBytes(*input, *spool.output);
    return openReplay(std::move(spool.input), input_.with(context));
  }

  Exit convertToTable(Context& context, const std::vector<InputFile>& files) {
    for (const InputFile& file : files) output_.prepare(context, file.path);
    BatchPrinter printer{context, files.size(), "files"};
    convertToOneTable(
        files, [&](const std::string& path) { return input_.open(context, path); }, output_.path,
        request_.overwrite, input_.notePrinter(), listenerFor(printer));
    return printer.status;
  }

  Exit convertToFolder(Context& context) {
    if (request_.format.empty()) {
      throw Error(ErrorCode::BadInput, "--out-dir needs to know what to write; add --format rply");
    }
    // A replay on standard input has no name for an output, so here `-` is a list of paths.
    if (std::erase(paths_.paths, "-") > 0) paths_.listFile.assign(1, '-');
    const ConvertTask task{request_,
                           planConversions(paths_.expand(context.console, input_.read), request_)};
    BatchPrinter printer{context, task.planned.size(), "files"};
    printer.onError = [&](const auto&... /*fileAndError*/) {
      ++counts_[Conversion::Status::Failed];
    };
    convertReplays(plan(context, task.planned), task, listenerFor(printer));
    std::string summary = counted(task.planned.size(), "file");
    for (const auto& [each, count] : counts_)
      summary += fmt::format(", {} {}", count, nameOf(each));
    if (bytesWritten_ > 0) {
      summary += fmt::format("; {} became {}", formatSize(bytesRead_), formatSize(bytesWritten_));
    }
    context.json ? context.console.note(summary) : context.console.line(summary, Tone::Heading);
    return printer.status;
  }

  Batch plan(Context& context, const std::vector<Conversion>& conversions) const {
    ReplaySelection selection;
    for (const Conversion& conversion : conversions) selection.files.push_back({conversion.input});
    Batch batch = batch_.plan(context, std::move(selection));
    for (std::size_t index = 0; index < conversions.size(); ++index) {
      const Conversion& conversion = conversions[index];
      if (conversion.status == Conversion::Status::Skipped) continue;
      const OutputOptions output{conversion.output, output_.write};
      if (const auto refusal = errorFrom([&] { output.prepare(context, conversion.input); }))
        batch.job.inputs[index].problem = refusal->message();
    }
    return batch;
  }

  BatchListener<Conversion> listenerFor(BatchPrinter& printer) {
    return printer.listener<Conversion>([&](const std::string& /*file*/, const Conversion& done) {
      return report(printer.context, done);
    });
  }

  Exit report(Context& context, const Conversion& conversion) {
    ++counts_[conversion.status];
    if (conversion.status <= Conversion::Status::Incomplete) {
      bytesRead_ += os::sizeOf(conversion.input);
      bytesWritten_ += os::sizeOf(conversion.output);
    }
    if (context.json) {
      context.console.json(conversion);
    } else if (request_.isDryRun) {
      context.console.line(fmt::format("{}: {} -> {}", nameOf(conversion.status), conversion.input,
                                       conversion.output));
    }
    return context.noteLosses(conversion.input, conversion.losses);
  }

  InputPaths paths_;
  CheckOptions batch_;
  InputOptions& input_ = batch_.input;
  OutputOptions output_;
  ConvertRequest request_;

  std::map<Conversion::Status, std::size_t> counts_;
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
