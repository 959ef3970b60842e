#include "os/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "os/file.h"

namespace replay::os {
namespace {

constexpr const char* roleVariable = "REPLAY_INTERNAL_ROLE";
constexpr std::array interrupts = {SIGINT, SIGTERM, SIGHUP};

/// A main() may change its folder before it calls us, and has to find the same one each time.
const std::unique_ptr<char, void (*)(void*)> folderAtStart(::getcwd(nullptr, 0), std::free);

sigset_t interruptSet() {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : interrupts) ::sigaddset(&set, signal);
  return set;
}

std::vector<std::string> ownCommandLine() {
  std::istringstream all(readFile("/proc/self/cmdline"));
  std::vector<std::string> words;
  for (std::string word; std::getline(all, word, '\0');) words.push_back(word);
  return words;
}

/// Under Valgrind, running the link would start Valgrind's own file, but reading it gives ours.
std::string ownPath() {
  std::error_code wasReplaced;
  const std::filesystem::path path = std::filesystem::canonical(ownProgram, wasReplaced);
  return wasReplaced ? ownProgram : path.string();
}

}  // namespace

int spawn(const Launch& launch, const SpawnOptions& options) {
  const bool hasRole = !launch.role.empty();
  std::vector<std::string> words = hasRole ? ownCommandLine() : launch.words;
  const std::string path = hasRole || words.front() == ownProgram ? ownPath() : words.front();
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  std::string roleSetting = std::string(roleVariable) + "=" + launch.role;
  std::vector<char*> environment;
  for (char** setting = environ; *setting != nullptr; ++setting) environment.push_back(*setting);
  if (hasRole) environment.push_back(roleSetting.data());
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : options.descriptors) {
    ::posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  }
  if (hasRole && folderAtStart)
    ::posix_spawn_file_actions_addchdir_np(&actions, folderAtStart.get());
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  const sigset_t blocked = interruptSet();
  ::posix_spawnattr_setsigmask(&attributes, &blocked);
  ::posix_spawnattr_setpgroup(&attributes, options.group.value_or(0));
  ::posix_spawnattr_setflags(
      &attributes, static_cast<short>((options.group ? POSIX_SPAWN_SETPGROUP : 0) |
                                      (options.blocksInterrupts ? POSIX_SPAWN_SETSIGMASK : 0)));
  pid_t id = 0;
  const int error =
      ::posix_spawn(&id, path.c_str(), &actions, &attributes, arguments.data(), environment.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) failWithErrno(path, "run it");
  return id;
}

void reserveStandardStreams() {
  // Each is opened for the wrong direction, so that using it fails as it would have.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

std::optional<std::string> takeRole() {
  const char* setting = std::getenv(roleVariable);
  if (setting == nullptr) return std::nullopt;
  std::string role = setting;
  ::unsetenv(roleVariable);
  return role;
}

void ignoreInterrupts() {
  // An empty handler, because programs that this one starts would inherit SIG_IGN.
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) {};
  action.sa_flags = SA_RESTART;
  for (const int signal : interrupts) ::sigaction(signal, &action, nullptr);
  const sigset_t set = interruptSet();
  ::sigprocmask(SIG_UNBLOCK, &set, nullptr);
}

}  // namespace replay::os
