#include "search/test_command.h"

#include <fmt/format.h>

#include "convert/formats.h"
#include "core/remedies.h"
#include "os/child_process.h"
#include "os/paths.h"
#include "os/temporary_folder.h"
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

CheckResult TestCommand::judge(RecordReader& replay, const std::string& folder,
                               const std::string& format, std::chrono::milliseconds timeout) const {
  const os::TemporaryFolder own(folder);
  const std::string path =
      os::joinPath(own.path(), fmt::format("candidate{}", formatNamed(format).suffixes.front()));
  copy(replay, *createReplay(path, replay.header(), {format}));
  os::ChildProcess shell(
      {{"/bin/sh", "-c", R"(/bin/sh -c "$1" sh "$2" </dev/null >/dev/null 2>&1; echo $?)", "sh",
        script_, path}});
  std::string_view status;
  if (shell.readLine(status, timeout) != os::ChildProcess::Outcome::Line) {
    return {.cause = fmt::format("the test does not end within {}", remedy::testTimeout)};
  }
  return {status == "0" ? Verdict::Failed : Verdict::Ok,
          fmt::format("the test exits with {}", status)};
}

}  // namespace replay
