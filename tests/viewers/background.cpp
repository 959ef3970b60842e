#include "background.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "os/paths.h"

namespace replay::test {

using namespace std::chrono_literals;

void eventually(const std::function<bool()>& isSo, const std::function<std::string()>& context) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!isSo()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error(context());
    std::this_thread::sleep_for(10ms);
  }
}

Background::Background(const TempFolder& folder, const std::string& command,
                       const std::vector<int>& inherited) {
  std::string script =
      fmt::format("cd '{}'; PATH='{}':$PATH; exec </dev/null &>>'{}'; exec {}", folder.path(),
                  os::folderOf(REPLAY_PROGRAM), own_.write("output", ""), command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // By way of high numbers, so that none is replaced before it has been copied.
  const int count = static_cast<int>(inherited.size());
  for (int each = 0; each < count; ++each) {
    posix_spawn_file_actions_adddup2(&actions, inherited[each], 200 + each);
  }
  for (int each = 0; each < count; ++each) {
    posix_spawn_file_actions_adddup2(&actions, 200 + each, 3 + each);
  }
  // A test runner that was itself started in the background ignores Ctrl-C.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::string bash = "bash";
  std::string option = "-c";
  const std::array<char*, 4> words = {bash.data(), option.data(), script.data()};
  const int fault = posix_spawnp(&process_, "bash", &actions, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (fault != 0) throw std::runtime_error("cannot start " + command);
}

Background::~Background() {
  if (process_ == 0) return;
  ::kill(-process_, SIGKILL);
  ::waitpid(process_, nullptr, 0);
}

std::string Background::awaitOutput(const std::string& text) const {
  std::string seen;
  const auto isThere = [&] {
    seen = output();
    return seen.find('\n', seen.find(text)) != std::string::npos;
  };
  eventually(isThere, [&] { return fmt::format("no \"{}\" in:\n{}", text, seen); });
  seen.erase(0, seen.find(text) + text.size());
  return seen.substr(0, seen.find('\n'));
}

std::int64_t Background::peakKibibytes() const {
  const std::string status = mustRun(own_, fmt::format("grep VmHWM /proc/{}/status", process_));
  return std::stoll(status.substr(status.find(':') + 1));
}

void Background::signal(int number) const {
  if (process_ != 0) ::kill(process_, number);
}

int Background::wait() {
  int status = 0;
  eventually([&] { return ::waitpid(process_, &status, WNOHANG) != 0; },
             [&] { return "it does not end:\n" + output(); });
  process_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace replay::test
