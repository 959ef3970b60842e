#include "os/own_process.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "os/file_calls.h"
#include "os/paths.h"
#include "os/spawn.h"

namespace replay::os {

std::vector<std::string> argumentsOf(int argc, const char* const* argv) {
  return {argv, argv + argc};
}

// Under Valgrind, running the link would start Valgrind's own file, but reading it gives ours.
std::string ownPath() {
  std::error_code wasReplaced;
  const std::filesystem::path path = std::filesystem::canonical(ownProgram, wasReplaced);
  return wasReplaced ? ownProgram : path.string();
}

std::optional<std::string> environmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string> takeRole() {
  std::optional<std::string> role = environmentVariable(roleVariable);
  ::unsetenv(roleVariable);
  return role;
}

void prepareStandardStreams() {
  // Each is opened for the wrong direction, so that using it fails as it would have.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open(nullDevice, stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void divertStandardStreams() {
  ::dup2(openNullDevice().number(), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

bool isTerminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0; }

}  // namespace replay::os
