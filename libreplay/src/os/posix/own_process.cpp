#include "os/own_process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "os/file_calls.h"
#include "os/paths.h"
#include "os/process.h"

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

void setEnvironmentVariable(const std::string& name, const std::string& value) {
  ::setenv(name.c_str(), value.c_str(), 1);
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

namespace {

/// The permissions that a file of `group` must lack, to be as private as `input`.
mode_t deniedBy(const std::string& input, gid_t group) {
  struct stat file {};
  const int result = input == "-" ? ::fstat(STDIN_FILENO, &file) : ::stat(input.c_str(), &file);
  if (result != 0 || !S_ISREG(file.st_mode) || (file.st_mode & S_IROTH) != 0) return 0;
  return (file.st_mode & S_IRGRP) != 0 && file.st_gid == group ? S_IRWXO : S_IRWXO | S_IRWXG;
}

}  // namespace

void keepNewFilesAsPrivateAs(const std::string& input, const std::string& folder) {
  struct stat parent {};
  const bool inheritsGroup =
      ::stat(folder.c_str(), &parent) == 0 && (parent.st_mode & S_ISGID) != 0;
  const mode_t denied = deniedBy(input, inheritsGroup ? parent.st_gid : ::getegid());
  if (denied != 0) ::umask(::umask(denied) | denied);
}

void makeAsPrivateAs(const std::string& input, const std::string& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0) return;
  const mode_t excess = file.st_mode & deniedBy(input, file.st_gid);
  // A file system that refuses this, such as FAT, has no permissions.
  if (excess != 0) ::chmod(path.c_str(), file.st_mode & 0777 & ~excess);
}

}  // namespace replay::os
