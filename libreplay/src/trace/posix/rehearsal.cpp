#include "trace/posix/rehearsal.h"

#include "abi/trace_marks.h"

#ifdef REPLAY_TRACES_NATIVE_CODE

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace replay {

void Rehearsal::start() {
  *stops_ = 0;
  if (!isPossible_) return;
  const int gamesError = errno;
  const long parent = ::syscall(SYS_getpid);
  // With no flags, the copy's end sends the game no signal.
  const auto copy = static_cast<pid_t>(::syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L));
  isCopy_ = copy == 0;
  if (isCopy_) {
    // None of the game's handlers may run. A fault then ends the copy, and leaves no core file.
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    ::prctl(PR_SET_DUMPABLE, 0);
    const rlimit seconds{10, 10};
    ::setrlimit(RLIMIT_CPU, &seconds);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) end();
  }
  while (copy > 0 && ::waitpid(copy, nullptr, __WALL) < 0 && errno == EINTR) continue;
  errno = gamesError;
}

void Rehearsal::end() { ::_exit(0); }

void Rehearsal::seeSystemCall(long number, std::size_t fourthArgument) {
  const bool shares =
      number == SYS_shmat || (number == SYS_mmap && (fourthArgument & MAP_SHARED) != 0);
  if (shares) isPossible_ = false;
  const bool isPrivate = !shares && (number == SYS_brk || number == SYS_mmap ||
                                     number == SYS_munmap || number == SYS_mremap);
  if (isCopy_ && !isPrivate) end();
}

}  // namespace replay

#endif
