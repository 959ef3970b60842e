#include <fmt/format.h>

#include "core/text.h"
#include "ops/debug/debugger.h"
#include "os/posix/terminal.h"

namespace replay {
namespace {

constexpr std::string_view gdbScript =
#include "gdb_script.inc"
    ;

/// The settings travel in hexadecimal, so that no name in them can be taken for a command.
std::string pythonCommands(DebugTarget target, const DebugPlan& plan) {
  JsonWriter settings;
  writeAsJson(settings, [&](Members& members) { members.include(target).include(plan); });
  return fmt::format("python\n{}\nreplay_session = Session(\"{}\")\nreplay_session.begin()\nend\n",
                     gdbScript, toHex(asBytes(settings.text())));
}

/// These do nothing if the script in Python has run.
std::string plainCommands(const DebugTarget& target, const DebugPlan& plan) {
  return fmt::format(
      "if $_isvoid($replay_has_python)\n"
      "echo replay: This gdb has no Python, so it can only stop at the function's first "
      "instruction. Install the whole of gdb to watch a field.\\n\n"
      "set confirm off\nattach {}\ntbreak *{:#x}\ncontinue\nend\n",
      target.process, plan.stopsAtStart ? target.entries.start : target.entries.step);
}

struct GdbCommandFile : os::SharedFile {
  explicit GdbCommandFile(std::string_view commands) { write(path())->write(asBytes(commands)); }
};

class Gdb final : public Debugger {
 public:
  // Our commands have to come before any that the user's own arguments give.
  Gdb(const std::string& command, const DebugTarget& target, const DebugPlan& plan)
      : thread_(target.thread),
        python_(pythonCommands(target, plan)),
        plain_(plainCommands(target, plan)),
        program_(fmt::format("set -- {}\ngdb=$1; shift; exec \"$gdb\" -q -x {} -x {} \"$@\"",
                             command, python_.path(), plain_.path())) {}

  State poll() override {
    constexpr int notFoundStatus = 127;
    constexpr int missedTickStatus = 97;  // The script quits with this.
    // Attaching stops the game, and gdb lets it go on only once the breakpoint is set.
    hasAttached_ = hasAttached_ || os::hasDebugger(thread_);
    const std::optional<int> status = program_.exitStatus();
    if (!status) return hasAttached_ ? State::Ready : State::Starting;
    if (hasAttached_) return status == missedTickStatus ? State::MissedTick : State::Ended;
    return status == notFoundStatus ? State::NotFound : State::NotAttached;
  }

 private:
  std::int64_t thread_;
  GdbCommandFile python_;
  GdbCommandFile plain_;
  os::ForegroundProgram program_;
  bool hasAttached_ = false;
};

}  // namespace

std::unique_ptr<Debugger> startGdb(const std::string& command, const DebugTarget& target,
                                   const DebugPlan& plan) {
  return std::make_unique<Gdb>(command, target, plan);
}

}  // namespace replay
