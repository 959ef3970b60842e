#include <fmt/format.h>

#include "check/corpus.h"
#include "check/filter_reader.h"
#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/output.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "os/file.h"
#include "report/page.h"

namespace replay::cli {
namespace {

/// Reads a replay that is open already, from its start: a pipe or a server cannot be asked twice.
class Rereader final : public FilterReader {
 public:
  explicit Rereader(RecordReader& replay) : FilterReader(replay) { replay.seek(header_.firstTick); }
  [[nodiscard]] const TickRecord* next() override { return original_.next(); }
};

class Report final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("A", "FILE", pathA_, "A replay; - is standard input").required = true;
    arguments.text("B", "FILE", pathB_, "One to compare it with; without it, A is verified");
    arguments.text("-o,--output", "PAGE", output_, "The HTML file to write; - is standard output")
        .required = true;
    arguments.flag("--force", overwrites_, "Replace a file that exists");
    modelOptions_.declare(arguments);
    modelOptions_.declareConfig(arguments);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    return context.onInput(pathA_, [&] { return write(context); });
  }

 private:
  Exit write(Context& context) const {
    if (output_ == "-") {
      context.console.yieldStandardOutput();
    } else {
      OutputOptions{output_, {.overwrite = overwrites_}}.prepare(context);
    }
    const auto a = input_.openSeekable(context, pathA_);
    const auto b = pathB_.empty() ? nullptr : input_.openSeekable(context, pathB_);
    const auto factory = modelOptions_.find(context, a->header());
    const report::Finding finding = b ? compare(*a, *b, factory) : verifyOne(*a, factory);
    const auto model = factory ? factory->create() : nullptr;

    std::vector<RecordReader*> replays = {a.get()};
    if (b) replays.push_back(b.get());
    const std::string page = report::pageFor(replays, finding, model.get(), modelOptions_.playback);
    const auto file =
        output_ == "-" ? os::standardOutput() : os::createAtomically(output_, overwrites_);
    file->write(asBytes(page));
    file->commit();

    if (context.json) {
      JsonWriter out;
      out.beginObject().member("file", pathA_).member("output", output_);
      context.console.json(out.member("finding", finding.headline).endObject());
    } else {
      context.console.line(
          fmt::format("{}: {}. {}", file->name(), formatSize(page.size()), finding.headline));
    }
    Exit status = Exit::Fine;
    for (RecordReader* replay : replays) {
      const bool isComplete = skipToEnding(*replay).complete;
      status = worse(status, context.noteIfIncomplete(replay->name(), isComplete));
    }
    return status;
  }

  /// In a worker, so that a model that crashes or hangs gets its page too.
  report::Finding verifyOne(RecordReader& replay,
                            const std::optional<ModelFactory>& factory) const {
    if (!factory) {
      return {.headline = "Not verified",
              .remarks = {"The game is not built in, and no --model was given."}};
    }
    const auto subject = [&](std::size_t /*index*/) {
      return Subject{.open = [&] { return std::make_unique<Rereader>(replay); },
                     .modelFor = [&](const RecordReader& /*replay*/) { return *factory; },
                     .playback = modelOptions_.playback,
                     .timeout = modelOptions_.timeout};
    };
    report::Finding finding;
    verifyCorpus(1, subject, {}, [&](std::size_t /*index*/, const Verification& result) {
      finding = report::findingOf(result);
      return true;
    });
    if (const auto& config = modelOptions_.playback.config) {
      finding.remarks.push_back(fmt::format("It was played with the config {}.", *config));
    }
    return finding;
  }

  report::Finding compare(RecordReader& a, RecordReader& b,
                          const std::optional<ModelFactory>& factory) const {
    ReplayDiff diff = diffReplays(a, b);
    const std::optional<Error> inexact = errorFrom([&] {
      if (factory) findExactFields(diff, a, b, *factory->create(), modelOptions_.playback);
    });
    report::Finding finding =
        report::findingOf(diff, a.header().model.commandSchema, b.header().model.commandSchema);
    if (inexact) {
      finding.remarks.push_back(
          fmt::format("The fields at that very tick are not known: {}.", inexact->what()));
    }
    return finding;
  }

  std::string pathA_;
  std::string pathB_;
  std::string output_;
  bool overwrites_ = false;
  ModelOptions modelOptions_;
  InputOptions input_;
};

}  // namespace

Subcommand reportCommand() {
  return {
      .name = "report",
      .summary = "Write one self-contained web page about a replay, or about two that differ",
      .examples = {"report game.rply -o game.html", "report mine.rply theirs.rply -o desync.html"},
      .create = createAction<Report>};
}

}  // namespace replay::cli
