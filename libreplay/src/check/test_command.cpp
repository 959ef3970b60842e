#include "check/test_command.h"

#include "os/child_process.h"
#include "replay/error.h"

namespace replay {

// The path is never part of the script, so the shell cannot take it for code. How "$1" is spelled
// as one word depends on the quotes that the user has put around the braces.
TestCommand::TestCommand(std::string_view text) {
  if (text.find("{}") == std::string_view::npos) {
    throw Error(ErrorCode::BadInput, "it has no {}; write that where the replay's path goes");
  }
  char quote = 0;
  while (!text.empty()) {
    const char first = text.front();
    const bool isPath = text.starts_with("{}");
    const std::string_view piece =
        text.substr(0, isPath || (first == '\\' && quote != '\'') ? 2 : 1);
    text.remove_prefix(piece.size());
    if (!isPath) {
      script_ += piece;
    } else {
      script_ += quote == '"' ? "${1}" : quote == '\'' ? R"('"$1"')" : R"("$1")";
    }
    if (first == quote) {
      quote = 0;
    } else if (quote == 0 && (first == '"' || first == '\'')) {
      quote = first;
    }
  }
}

std::optional<int> TestCommand::run(const std::string& path,
                                    std::chrono::milliseconds timeout) const {
  os::ChildProcess shell({"/bin/sh", "-c",
                          R"(/bin/sh -c "$1" sh "$2" </dev/null >/dev/null 2>&1; echo $?)", "sh",
                          script_, path});
  std::string_view status;
  if (shell.readLine(status, timeout) != os::ChildProcess::Outcome::Line) return std::nullopt;
  return std::stoi(std::string(status));
}

}  // namespace replay
