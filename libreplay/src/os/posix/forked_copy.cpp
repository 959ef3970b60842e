#include "os/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "core/error_from.h"
#include "os/posix/files.h"

namespace replay::os {
namespace {

/// Keeps the copy from writing to our files and sockets, and from outliving us for long.
void isolateCopy(int kept) {
  ::signal(SIGALRM, SIG_DFL);
  ::alarm(10);
  const int nothing = ::open("/dev/null", O_RDWR);
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/fd")) {
    numbers.push_back(std::stoi(entry.path().filename()));
  }
  for (const int number : numbers) {
    if (number != kept && ::dup2(nothing, number) < 0) ::_exit(0);
  }
}

}  // namespace

Pipe startInForkedCopy(const std::function<int()>& fork, const std::function<std::string()>& work) {
  Descriptor theirs;
  Pipe ours;
  if (errorFrom([&] { ours = Pipe::create(Pipe::Direction::FromChild, theirs); })) return ours;
  const pid_t parent = ::getpid();
  const pid_t child = fork();
  // The process id decides, since a runtime's wrapper that fails may return 0.
  if (::getpid() == parent) {
    if (child > 0) uninterrupted([&] { return ::waitpid(child, nullptr, 0); });
    return ours;
  }
  // The second fork spares the game a child that its own wait() could collect.
  if (::fork() == 0) {
    errorFrom([&] {
      isolateCopy(theirs.number());
      const std::string result = work();
      std::ignore = ::write(theirs.number(), result.data(), result.size());
    });
  }
  ::_exit(0);
}

}  // namespace replay::os
