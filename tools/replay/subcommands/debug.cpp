#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/interrupt.h"
#include "cli/options/checking.h"
#include "cli/options/moment.h"
#include "cli/subcommand.h"
#include "ops/debug/session.h"

namespace replay::cli {
namespace {

void printGameOutput(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

/// False if the input ends first.
bool awaitEnter() {
  int typed = 0;
  while (typed != '\n' && typed != EOF) typed = std::getchar();
  return typed == '\n';
}

class DebugAction final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay").required = true;
    declareMoment(arguments, "--at", request_.at,
                  "A tick or a game time (default: the tick that fails)");
    arguments.text("--field", "PATH", request_.field, "Stop where that tick writes this field");
    arguments.text("--gdb", "COMMAND", gdb_, "Another gdb, or gdb with arguments");
    arguments.flag("--wait", waits_, "Start no debugger, and wait for you to attach your own");
    check_.declareRollbacks(arguments);
    check_.declareAsRecorded(arguments);
    check_.declare(arguments, SuiteChoice::Lookup::InFoldersForModel);
  }

  Exit run(Context& context) override {
    if (path_ == "-") {
      throw Error(ErrorCode::BadInput,
                  "standard input is for the debugger's commands; give the replay as a file");
    }
    if (waits_ && !gdb_.empty()) throw Error(ErrorCode::BadInput, "give --gdb or --wait, not both");
    const Exit status = context.onInput(path_, [&] {
      debug(context);
      return Exit::Fine;
    });
    Interrupt::passOn();
    return status;
  }

 private:
  void debug(Context& context) {
    const OnNote note = [&](const Message& message) { context.console.note(message); };
    const Batch batch = check_.planOne(context, path_);
    const DebugPlan plan = planDebugging(batch, request_);
    std::ranges::for_each(plan.notes, note);
    DebugSession session(batch, plan, {note, printGameOutput});
    if (!waits_ && runDebugger(session)) return;
    if (!waits_) note("no debugger can be started for this game here; attach your own");
    if (!plan.field.empty())
      note("only gdb and pdb can be stopped at a write; `replay blame` shows who writes a field");
    printWaiting(context.console, plan, session.admitAnyDebugger());
    if (awaitEnter()) session.playOn();
  }

  /// False if none fits the game.
  bool runDebugger(DebugSession& session) const {
    const Interrupt interrupt;
    const std::optional<Debugger::State> end = session.runDebugger(gdb_);
    if (end == Debugger::State::NotFound) {
      throw Error(ErrorCode::Unsupported,
                  "gdb was not found; install it, name it with --gdb, or pass --wait to attach "
                  "another debugger; `replay blame` needs none");
    }
    if (end == Debugger::State::NotAttached) {
      throw Error(ErrorCode::Unsupported,
                  "gdb did not attach to the game; if the system forbids ptrace, set "
                  "kernel.yama.ptrace_scope to 1 or give the container SYS_PTRACE; `replay blame` "
                  "needs no debugger");
    }
    if (end == Debugger::State::MissedTick) {
      throw Error(ErrorCode::Unsupported,
                  "gdb never stopped in the game's step; pass --wait, attach a debugger and set a "
                  "breakpoint yourself");
    }
    return end.has_value();
  }

  static void printWaiting(Console& console, const DebugPlan& plan,
                           const std::vector<os::NamedProcess>& processes) {
    std::vector<std::string> names;
    names.reserve(processes.size());
    for (const auto& [id, name] : processes)
      names.push_back(fmt::format("process {}{}", id, name.empty() ? "" : " (" + name + ")"));
    console.line(
        fmt::format("The game waits before {}{}{}.",
                    plan.stopsAtStart ? "its start" : fmt::format("tick {}", plan.tick.value),
                    names.empty() ? "" : ", in ", fmt::join(names, " or ")));
    console.line("Attach your debugger and set a breakpoint. Then press Enter to play on.");
    console.flush();
  }

  std::string path_;
  CheckOptions check_;
  DebugRequest request_;
  std::string gdb_;
  bool waits_ = false;
};

}  // namespace

Subcommand debugCommand() {
  return {.name = "debug",
          .summary = "Stop the game in gdb or pdb, before the tick that fails or at a write",
          .examples = {"debug crash.rply --model ./game.so",
                       "debug game.rply --at 1200 --field 'workers[id=3].x'",
                       "debug game.rply --gdb 'gdb -tui'"},
          .create = createAction<DebugAction>,
          .hasJson = false};
}

}  // namespace replay::cli
