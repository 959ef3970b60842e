#pragma once

// What this process was started with: arguments, environment and standard streams.

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace replay::os {

/// main()'s arguments as UTF-8. On Windows, where the shell leaves that to the program, patterns
/// such as *.rply are expanded.
std::vector<std::string> argumentsOf(int argc, const char* const* argv);

/// The path of this program's file.
std::string ownPath();

std::optional<std::string> environmentVariable(const std::string& name);
/// No other thread may be using the environment meanwhile.
void setEnvironmentVariable(const std::string& name, const std::string& value);

/// Call this first. On Windows it makes the standard streams binary, and the console read UTF-8.
/// Elsewhere it keeps a closed stream's number from going to another file, which a child process
/// would then take for that stream.
void prepareStandardStreams();
/// Standard input gives nothing from now on, and standard output goes to standard error.
void divertStandardStreams();
bool isTerminal(std::FILE* stream);

/// From now on this process and its children create no file for accounts that cannot read `input`.
/// `-` is standard input, and `folder` is where the files will go. On Windows it does nothing,
/// since a new file takes its rights from its folder there.
void keepNewFilesAsPrivateAs(const std::string& input, const std::string& folder);
/// The same for a file that exists.
void makeAsPrivateAs(const std::string& input, const std::string& path);

}  // namespace replay::os
