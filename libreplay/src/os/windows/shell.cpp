#include "os/shell.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "os/windows/network_folders.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

/// Whether `word` is one of cmd.exe's commands with an option attached, such as rd/s.
bool isCommandWithOption(std::string_view word) {
  constexpr std::array commands = {"cd",   "chdir", "cmd",   "del", "dir",
                                   "echo", "rd",    "rmdir", "set"};
  return std::ranges::count(commands, toLower(word.substr(0, word.find('/')))) > 0;
}

}  // namespace

std::string withNativeProgramNames(std::string command) {
  enum class Place { BeforeName, InName, InArguments };
  Place place = Place::BeforeName;
  bool isInQuotes = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    char& letter = command[at];
    const auto isBare = [&](std::string_view letters) {
      return !isInQuotes && letters.find(letter) != std::string_view::npos;
    };
    if (isBare("&|")) {
      // In 2>&1 the sign begins no command.
      if (at == 0 || (command[at - 1] != '>' && command[at - 1] != '<')) place = Place::BeforeName;
      continue;
    }
    if (place == Place::BeforeName && !isBare(" \t(@"))
      place = isCommandWithOption(command.substr(at)) ? Place::InArguments : Place::InName;
    if (place == Place::InName && isBare(" \t<>")) place = Place::InArguments;
    if (place == Place::InName && letter == '/') letter = '\\';
    if (isBare("^")) ++at;
    if (letter == '"') isInQuotes = !isInQuotes;
  }
  return command;
}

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
  const std::string native = narrow(widePath(onDrive(folder)));
  return (native.starts_with("\\\\") ? "pushd " : "cd /d ") + shellWord(native) + " && " + command;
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
