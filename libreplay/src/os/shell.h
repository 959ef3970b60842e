#pragma once

// Writes commands for the system's shell: /bin/sh or, on Windows, cmd.exe.

#include <string>
#include <string_view>

namespace replay::os {

/// Quotes `word` where it has to be, so that a person can paste it as one argument.
std::string shellWord(std::string_view word);

/// A command that runs `command` in `folder`.
std::string inFolder(const std::string& folder, const std::string& command);

/// A command that runs `command` without these environment variables.
std::string withoutVariables(std::initializer_list<std::string_view> names,
                             const std::string& command);

/// What parts the folders in a search path such as PATH.
extern const char searchPathSeparator;
/// A command that runs `command` with `folders` first in the search path `name`. That variable must
/// not be empty, and a command can change it only once.
std::string withFirstInPath(std::string_view name, const std::string& folders,
                            const std::string& command);

/// Replaces each `{}` in `command` by the environment variable `name`, as one word. The variable's
/// value is never part of the command, so the shell cannot take it for code.
std::string withVariableForBraces(std::string_view command, const std::string& name);

}  // namespace replay::os
