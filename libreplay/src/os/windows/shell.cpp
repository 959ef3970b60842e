#include "os/shell.h"

#include <algorithm>

#include "os/windows/system.h"

namespace replay::os {

std::string shellWord(std::string_view word) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./\\:";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = quotedArgument(word);
  if (word.find_first_of("\"%!") == std::string_view::npos) return quoted;
  // cmd.exe expands variables even in quotes, and does not know a backslash before a quote. So it
  // is shown no quotes at all, and a caret before all that it might act on.
  std::string escaped;
  for (const char letter : quoted) {
    if (std::string_view("\"%!^&|<>()").find(letter) != std::string_view::npos) escaped += '^';
    escaped += letter;
  }
  return escaped;
}

std::string inFolder(const std::string& folder, const std::string& command) {
  std::string native = folder;
  std::ranges::replace(native, '/', '\\');
  return "cd /d " + shellWord(native) + " && " + command;
}

std::string withoutVariables(std::initializer_list<std::string_view> names,
                             const std::string& command) {
  std::string script;
  for (const std::string_view name : names) script.append("set \"").append(name).append("=\" & ");
  return script + command;
}

const char searchPathSeparator = ';';

std::string withFirstInPath(std::string_view name, const std::string& folders,
                            const std::string& command) {
  const std::string variable(name);
  return "set \"" + variable + "=" + folders + ";%" + variable + "%\" & " + command;
}

std::string withVariableForBraces(std::string_view command, const std::string& name) {
  // The programs that come with Windows take a forward slash for an option.
  const std::string bare = "%" + name + ":/=\\%";
  const std::string quoted = '"' + bare + '"';
  std::string script;
  for (bool isInQuotes = false; !command.empty();) {
    const bool isBraces = command.starts_with("{}");
    isBraces ? script += isInQuotes ? bare : quoted : script += command.front();
    if (command.front() == '"') isInQuotes = !isInQuotes;
    command.remove_prefix(isBraces ? 2 : 1);
  }
  return script;
}

}  // namespace replay::os
