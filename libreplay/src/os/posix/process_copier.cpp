#include "os/process_copier.h"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/parse_number.h"
#include "os/posix/files.h"
#include "os/posix/harmless_calls.h"

namespace replay::os {
namespace {

/// A file that is only read gets a position of its own. Any other descriptor leads nowhere.
void detachDescriptor(int number, int nothing) {
  struct stat status {};
  int own = -1;
  if (::fstat(number, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
      (::fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    char link[32] = {};
    fmt::format_to_n(link, sizeof link - 1, "/proc/self/fd/{}", number);
    own = ::open(link, O_RDONLY);
    ::lseek(own, ::lseek(number, 0, SEEK_CUR), SEEK_SET);
  }
  if (::dup2(own >= 0 ? own : nothing, number) < 0) ::_exit(1);
  if (own >= 0) ::close(own);
}

/// It lists them without opendir(), which would change the heap.
void detachDescriptors() {
  const int nothing = ::open("/dev/null", O_RDWR);
  const int folder = ::open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
  if (nothing < 0 || folder < 0) ::_exit(1);
  alignas(dirent64) char entries[4096];
  for (long size = 0; (size = ::syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
      const std::optional<int> number = parseDecimal<int>(entry->d_name);
      if (number && *number != nothing && *number != folder) detachDescriptor(*number, nothing);
      offset += entry->d_reclen;
    }
  }
  ::close(folder);
  ::close(nothing);
}

/// A crash of a copy is expected. No handler is to report it, and it leaves no core dump.
void crashQuietly() {
  for (int signal = 1; signal < NSIG; ++signal) ::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::prctl(PR_SET_DUMPABLE, 0);
}

void endAfter(std::chrono::microseconds processorTime) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(processorTime);
  const itimerval timer{{}, {seconds.count(), (processorTime - seconds).count()}};
  ::setitimer(ITIMER_PROF, &timer, nullptr);
  // A copy that waits for a lock uses no processor time.
  ::alarm(static_cast<unsigned>(seconds.count()) * 2 + 1);
}

}  // namespace

ProcessCopier::Obstacle ProcessCopier::findObstacle() {
  std::error_code error;
  using Folder = std::filesystem::directory_iterator;
  const auto threads = std::distance(Folder("/proc/self/task", error), Folder());
  if (threads != 1) return threads == 0 ? Obstacle::System : Obstacle::Threads;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" rw-s ") != std::string::npos && line.find("/memfd:replay") == std::string::npos)
      return Obstacle::SharedMemory;
  }
  return Obstacle::None;
}

std::optional<std::string_view> ProcessCopier::run(std::chrono::microseconds mostProcessorTime,
                                                   const std::function<std::string()>& work) {
  auto& header = *static_cast<Header*>(result_.start());
  char* const text = static_cast<char*>(result_.start()) + sizeof header;
  header.writer = 0;
  const pid_t parent = ::getpid();
  const pid_t copy = ::fork();
  if (copy == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    if (!std::exchange(isInCopy_, true)) {
      detachDescriptors();
      crashQuietly();
      makeCallsHarmless();
    }
    endAfter(mostProcessorTime);
    try {
      const std::string result = work();
      if (result.size() > mostResultBytes) ::_exit(1);
      header.size = result.copy(text, result.size());
      header.writer = ::getpid();
    } catch (...) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  if (copy < 0) return std::nullopt;
  uninterrupted([&] { return ::waitpid(copy, nullptr, 0); });
  if (header.writer != copy) return std::nullopt;
  return std::string_view(text, header.size);
}

}  // namespace replay::os
