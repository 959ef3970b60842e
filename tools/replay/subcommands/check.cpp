#include <fmt/format.h>

#include "cli/options/input.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "os/paths.h"
#include "verify/integrity.h"

namespace replay::cli {
namespace {

class Check final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    Exit status = Exit::Fine;
    for (const InputFile& file : paths_.expand(context.console, input_.read)) {
      status = worse(status, check(context, file.path));
    }
    return status;
  }

 private:
  Exit check(Context& context, const std::string& path) const {
    std::int64_t ticks = 0;
    std::optional<Error> fault = errorFrom([&] {
      const auto reader = input_.open(context, path);
      ticks = checkIntegrity(*reader);
      if (reader->ending().complete) return;
      throw Error(ErrorCode::Incomplete, reader->name(),
                  fmt::format("it is incomplete: cut off after {}; `replay recover` makes a "
                              "finished copy",
                              counted(ticks, "tick")));
    });
    const bool isEmpty = os::isRegularFile(path) && os::sizeOf(path) == 0;
    const Exit status = !fault ? Exit::Fine : isEmpty ? Exit::Trouble : statusOf(fault->code());
    if (context.json) {
      context.console.json([&](Members& members) {
        members.add("file", path).add("ok", !fault).add("ticks", ticks);
        if (fault) members.add("error", fault->message());
      });
    }
    if (fault) {
      context.console.error(fault->message());
    } else if (!context.json) {
      context.console.line(fmt::format("{}: ok, {}", path, counted(ticks, "tick")), Tone::Good);
    }
    return status;
  }

  static Exit statusOf(ErrorCode code) {
    if (code == ErrorCode::Incomplete) return Exit::Lossy;
    return code == ErrorCode::Corrupt || code == ErrorCode::BadInput ? Exit::Failed : Exit::Trouble;
  }

  InputPaths paths_;
  InputOptions input_;
};

}  // namespace

Subcommand checkCommand() {
  return {.name = "check",
          .summary = "Check that files are whole and undamaged, with no model",
          .examples = {"check game.rply", "check archive/ --json"},
          .create = createAction<Check>};
}

}  // namespace replay::cli
