#include <fmt/format.h>

#include <algorithm>

#include "cli/options/input.h"
#include "cli/options/output.h"
#include "cli/subcommand.h"
#include "container/recovery.h"
#include "convert/rply.h"
#include "core/text.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

std::string describe(const Loss& loss) {
  const std::string ticks = !loss.from ? "no commands"
                            : loss.to
                                ? fmt::format("ticks {} to {}", loss.from->value, loss.to->value)
                                : fmt::format("any ticks from {} on", loss.from->value);
  return fmt::format("lost {} at byte {}, with {}: {}",
                     loss.bytes > 0 ? counted(loss.bytes, "byte") : "what follows", loss.offset,
                     ticks, loss.cause);
}

class Recover final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A damaged or cut-off replay").required = true;
    output_.declare(arguments);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    return context.onInput(path_, [&] {
      output_.prepare(context);
      auto input = std::make_unique<BufferedInput>(path_ == "-" ? os::standardInput()
                                                                : os::openInput(path_));
      const bool isOurs =
          rplyFormat().hasSignature(*input) || formatOfPath(path_) == &formatNamed("rply");
      const Recovery recovery =
          isOurs ? recoverBlocks(std::move(input)) : recoverPrefix(context, std::move(input));
      const auto hasTicks = [](const RecoveredRun& run) { return run.ticks > 0; };
      if (!recovery.losses.empty() && std::ranges::none_of(recovery.runs, hasTicks)) {
        throw Error(ErrorCode::Corrupt, path_ +
                                            ": nothing was left: not one tick is intact; look "
                                            "for another copy");
      }
      context.json ? printJson(context.console, recovery) : print(context.console, recovery);
      if (output_.path == "-" && recovery.runs.size() > 1) {
        context.console.note("standard output holds one replay; give -o a file to keep the clips");
      }
      return recovery.losses.empty() ? Exit::Fine : Exit::Lossy;
    });
  }

 private:
  [[nodiscard]] std::string pathOfRun(Tick firstTick, bool isClip) const {
    if (!isClip) return output_.path;
    if (output_.path == "-") return "/dev/null";
    return os::withExtension(
        output_.path, fmt::format("from-{}.{}", firstTick.value, os::extensionOf(output_.path)));
  }

  [[nodiscard]] Recovery recoverBlocks(std::unique_ptr<Input> input) const {
    return recover(std::move(input), [&](const Header& header, bool isClip) {
      const std::string path = pathOfRun(header.firstTick, isClip);
      refuseToOverwrite(path_, path);
      WriteOptions options = output_.write;
      if (output_.path == "-" && options.format.empty()) options.format = "rply";
      return createReplay(path, header, options);
    });
  }

  /// Other formats have no blocks to find again, so all after the first fault is lost.
  [[nodiscard]] Recovery recoverPrefix(const Context& context,
                                       std::unique_ptr<BufferedInput> input) const {
    const BufferedInput& place = *input;
    const std::uint64_t size = input->size().value_or(0);
    const auto reader = openReplay(std::move(input), input_.with(context));
    const auto writer = output_.create(reader->header(), std::nullopt);
    RecoveredRun run{.firstTick = reader->header().firstTick};
    const TickRecord* record = nullptr;
    std::optional<Error> fault;
    while (!(fault = errorFrom([&] { record = reader->next(); })) && record != nullptr) {
      writer->write(*record);
      ++run.ticks;
    }
    Recovery recovery{.runs = {run}};
    if (fault || !reader->ending().complete) {
      recovery.losses.push_back({place.offset(), size - std::min(size, place.offset()),
                                 fault ? fault->what() : "the file is cut off",
                                 run.firstTick + run.ticks});
    }
    // The ending of a cut-off file holds its half-written tick, which an export would write again.
    if (recovery.losses.empty()) {
      writer->finish(reader->ending());
    } else if (run.ticks > 0) {
      writer->finish({});
    }
    return recovery;
  }

  void print(Console& console, const Recovery& recovery) const {
    for (const RecoveredRun& run : recovery.runs) {
      const bool isClip = &run != recovery.runs.data();
      if ((run.ticks == 0 && !recovery.losses.empty()) || (isClip && output_.path == "-")) continue;
      console.line(fmt::format("{}: saved {} from tick {}{}", pathOfRun(run.firstTick, isClip),
                               counted(run.ticks, "tick"), run.firstTick.value,
                               run.canResimulate ? "" : ", with no state to re-simulate from"),
                   Tone::Good);
    }
    for (const Loss& loss : recovery.losses) console.line(path_ + ": " + describe(loss), Tone::Bad);
  }

  void printJson(Console& console, const Recovery& recovery) const {
    JsonWriter out;
    out.beginObject().member("file", path_).member("output", output_.path);
    out.member("ticks", recovery.runs.front().ticks).key("clips").beginArray();
    for (const RecoveredRun& run : std::span(recovery.runs).subspan(1)) {
      out.beginObject().member("output", pathOfRun(run.firstTick, true));
      out.member("firstTick", run.firstTick).member("ticks", run.ticks);
      out.member("canResimulate", run.canResimulate).endObject();
    }
    out.endArray().key("lost").beginArray();
    for (const Loss& loss : recovery.losses) {
      out.beginObject().member("offset", loss.offset).member("bytes", loss.bytes);
      out.member("from", loss.from).member("to", loss.to).member("cause", loss.cause).endObject();
    }
    console.json(out.endArray().endObject());
  }

  std::string path_;
  OutputOptions output_;
  InputOptions input_;
};

}  // namespace

Subcommand recoverCommand() {
  return {.name = "recover",
          .summary = "Save what is intact of a damaged replay, and list what is not",
          .examples = {"recover crashed.rply -o saved.rply"},
          .create = createAction<Recover>};
}

}  // namespace replay::cli
