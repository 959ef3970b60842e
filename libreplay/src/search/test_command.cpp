#include "search/test_command.h"

#include <fmt/format.h>

#include "convert/formats.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/shell.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr const char* pathVariable = "REPLAY_INTERNAL_CANDIDATE";

}  // namespace

TestCommand::TestCommand(std::string_view text)
    : script_(os::withVariableForBraces(text, pathVariable)) {
  if (text.find("{}") == std::string_view::npos) {
    throw Error(ErrorCode::BadInput, "it has no {}; write that where the replay's path goes");
  }
}

CheckResult TestCommand::judge(RecordReader& replay, const std::string& folder,
                               const std::string& format, std::chrono::milliseconds timeout) const {
  const os::TemporaryFolder own(folder);
  const std::string path =
      os::joinPath(own.path(), fmt::format("candidate{}", formatNamed(format).suffixes.front()));
  copy(replay, *createReplay(path, replay.header(), {format}));
  const std::optional<std::int64_t> status =
      os::runQuietly({.shellCommand = script_, .environment = {{pathVariable, path}}}, timeout);
  if (!status) {
    return {.cause = "the test does not end within " + Message(Remedy::TestTimeout)};
  }
  return {status == 0 ? Verdict::Failed : Verdict::Ok,
          fmt::format("the test exits with {}", *status)};
}

}  // namespace replay
