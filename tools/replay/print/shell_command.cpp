#include "cli/print/shell_command.h"

#include "os/shell.h"

namespace replay::cli {

std::string shellCommand(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words)
    command += (command.empty() ? "" : " ") + os::shellWord(word);
  return command;
}

}  // namespace replay::cli
