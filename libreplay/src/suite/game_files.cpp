#include "suite/game_files.h"

#include <fmt/format.h>

#include <sstream>

#include "core/error_from.h"
#include "os/file.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/shell.h"

namespace replay {

void logFilesOf(const std::string& command, const std::string& logPath) {
  // This process is killed along with the game, so each path is written at once.
  os::traceFiles(command, [&](const std::string& path) { os::appendToFile(logPath, path + '\0'); });
}

GameFiles::GameFiles(ModelChoice choice) {
  if (!os::hasFileTrace) return;
  const std::string program = os::shellWord(os::ownPath());
  const std::string command = isCommand(choice.name) ? commandOf(choice.name)
                                                     : fmt::format("{} host --model {}", program,
                                                                   os::shellWord(choice.name));
  const os::SharedFile log;
  choice.name = fmt::format("exec:{} {} {} {}", program, fileLogFlag, os::shellWord(command),
                            os::shellWord(log.path()));
  // A game may refuse this set-up. What it has read by then still counts.
  errorFrom([&] {
    const auto model = ModelFinder({}, choice).chosenOrDefault().create();
    hasAnswered = true;
    model->start(0, "");
    StepOutput output;
    model->step({}, output);
    static_cast<void>(model->hash());
  });
  std::istringstream logged(os::readFile(log.path()));
  for (std::string path; std::getline(logged, path, '\0');) paths.push_back(path);
}

}  // namespace replay
