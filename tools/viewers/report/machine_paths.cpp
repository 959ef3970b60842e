#include "report/machine_paths.h"

#include "core/text.h"
#include "os/shell.h"

namespace replay::report {
namespace {

bool isPlainCommand(std::string_view command) {
  const std::string words = " " + toLower(command);
  return words.find_first_not_of(" abcdefghijklmnopqrstuvwxyz0123456789._-/") ==
             std::string::npos &&
         words.find(" -") == std::string::npos && words.find(" /") == std::string::npos;
}

}  // namespace

std::string withoutCommand(std::string text, const std::string& model) {
  if (!model.starts_with("exec:") || isPlainCommand(model.substr(model.find(':') + 1))) return text;
  for (const std::string& spelling : {os::shellWord(model), model})
    replaceAll(text, spelling, "exec:COMMAND");
  return text;
}

}  // namespace replay::report
