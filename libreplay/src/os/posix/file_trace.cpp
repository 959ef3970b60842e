#include "os/process.h"

#ifdef __linux__

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <set>

#include "os/paths.h"

namespace replay::os {
namespace {

// These are of Linux 5.3, and older C libraries do not declare them.
constexpr long getCallInfo = 0x420e;
struct CallInfo {
  static constexpr std::uint8_t leaving = 2;

  std::uint8_t stage = 0;
  alignas(8) std::uint64_t instruction = 0;
  std::uint64_t stack = 0;
  std::int64_t result = 0;
};

constexpr int callStop = SIGTRAP | 0x80;

long trace(long request, pid_t thread, std::uintptr_t address = 0, std::uintptr_t data = 0) {
  return ::syscall(SYS_ptrace, request, thread, address, data);
}

bool getInfo(pid_t thread, CallInfo& info) {
  return trace(getCallInfo, thread, sizeof info, reinterpret_cast<std::uintptr_t>(&info)) > 0;
}

/// The link in /proc to the descriptor that a system call has returned. Any other small result
/// names a descriptor that is closed or was seen before, so the call's number is not needed.
std::string linkToResult(pid_t thread) {
  CallInfo info;
  if (!getInfo(thread, info) || info.stage != CallInfo::leaving || info.result < 0) return "";
  std::string link = fmt::format("/proc/{}/fd/{}", thread, info.result);
  struct stat status {};
  const bool isReadOnly = ::lstat(link.c_str(), &status) == 0 && (status.st_mode & S_IWUSR) == 0;
  return isReadOnly ? link : "";
}

/// Returns a child that has stopped before running anything, or -1.
pid_t startTraced(const std::string& command) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::dup2(::open(nullDevice, O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    if (trace(PTRACE_TRACEME, 0) == 0 && ::raise(SIGSTOP) == 0)
      ::execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    ::_exit(127);
  }
  constexpr long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                           PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  int status = 0;
  CallInfo info;
  if (child < 0 || ::waitpid(child, &status, 0) != child || !WIFSTOPPED(status)) return -1;
  if (trace(PTRACE_SETOPTIONS, child, 0, options) == 0 && getInfo(child, info)) return child;
  ::kill(child, SIGKILL);
  return -1;
}

}  // namespace

void traceFiles(const std::string& command, const std::function<void(const std::string&)>& onFile) {
  // The command inherits these files, and has not opened them.
  std::set<std::string> seen;
  for (int number = 0; number < 256; ++number)
    seen.insert(targetOfLink(fmt::format("/proc/self/fd/{}", number)));
  const pid_t shell = startTraced(command);
  if (shell < 0) return;
  trace(PTRACE_SYSCALL, shell);
  int status = 0;
  for (pid_t thread = 0; (thread = ::waitpid(-1, &status, __WALL)) > 0;) {
    if (!WIFSTOPPED(status)) {
      if (thread == shell) return;
      continue;
    }
    const int signal = WSTOPSIG(status);
    const int event = status >> 16;
    const std::string link = event == PTRACE_EVENT_EXEC ? fmt::format("/proc/{}/exe", thread)
                             : signal == callStop       ? linkToResult(thread)
                                                        : "";
    const std::string path = link.empty() ? "" : targetOfLink(link);
    if (seen.insert(path).second && isRegularFile(path)) onFile(path);
    // Each new process or thread begins with a SIGSTOP that is meant for the tracer.
    const bool isForTracer = event != 0 || signal == callStop || signal == SIGSTOP;
    trace(PTRACE_SYSCALL, thread, 0, isForTracer ? 0 : signal);
  }
}

}  // namespace replay::os

#else

void replay::os::traceFiles(const std::string& /*command*/,
                            const std::function<void(const std::string&)>& /*onFile*/) {}

#endif
