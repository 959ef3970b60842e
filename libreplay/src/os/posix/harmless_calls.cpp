#include "os/posix/harmless_calls.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>

#include "os/posix/interrupted_code.h"

namespace replay::os {
namespace {

/// The game may have opened the file only to read it, or may read back what it writes.
void openHarmlessly(int /*signal*/, siginfo_t* info, void* context) {
  const int gamesError = errno;
  InterruptedCode code(context);
  const bool hasFolder = info->si_syscall == SYS_openat;
  const std::uintptr_t flags = code.argumentOfSystemCall(hasFolder ? 2 : 1);
  long file = -1;
  if ((flags & (O_ACCMODE | O_TRUNC | O_EXCL)) == O_RDWR) {
    file = ::syscall(SYS_openat, hasFolder ? code.argumentOfSystemCall(0) : AT_FDCWD,
                     code.argumentOfSystemCall(hasFolder ? 1 : 0), O_RDONLY);
  }
  if (file < 0) file = ::syscall(SYS_memfd_create, "discarded", 0);
  code.endSystemCall(file < 0 ? -errno : file);
  errno = gamesError;
}

class CallFilter {
 public:
  CallFilter() { load(offsetof(seccomp_data, nr)); }

  void answer(std::initializer_list<std::uint32_t> calls, std::uint32_t action) {
    for (const std::uint32_t call : calls) {
      add(BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1));
      finishWith(action);
    }
  }

  /// `position` is that of the flags among the call's arguments.
  void trapWriting(std::uint32_t call, std::uint32_t position) {
    add(BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 5));
    load(offsetof(seccomp_data, args) + position * sizeof(std::uint64_t));
    // A file with no name harms nothing.
    add(BPF_JUMP(BPF_JMP | BPF_JSET, O_TMPFILE & ~O_DIRECTORY, 2, 0));
    add(BPF_JUMP(BPF_JMP | BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, 0, 1));
    finishWith(SECCOMP_RET_TRAP);
    finishWith(SECCOMP_RET_ALLOW);
  }

  void install() {
    finishWith(SECCOMP_RET_ALLOW);
    const sock_fprog program{size_, code_.data()};
    ::prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    ::prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &program);
  }

 private:
  void add(sock_filter instruction) { code_.at(size_++) = instruction; }
  void load(std::uint32_t offset) { add(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)); }
  void finishWith(std::uint32_t action) { add(BPF_STMT(BPF_RET, action)); }

  std::array<sock_filter, 96> code_{};
  std::uint16_t size_ = 0;
};

}  // namespace

void makeCallsHarmless() {
  constexpr std::uint32_t succeed = SECCOMP_RET_ERRNO;
  constexpr std::uint32_t refuse = SECCOMP_RET_ERRNO | EPERM;
  struct sigaction action {};
  action.sa_sigaction = openHarmlessly;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGSYS, &action, nullptr);

  CallFilter filter;
  filter.trapWriting(SYS_openat, 2);
  filter.answer({SYS_renameat2, SYS_unlinkat, SYS_mkdirat, SYS_linkat, SYS_symlinkat, SYS_mknodat,
                 SYS_truncate, SYS_fchmodat, SYS_fchownat, SYS_utimensat},
                succeed);
  filter.answer({SYS_execve, SYS_execveat, SYS_socket}, refuse);
#ifdef SYS_renameat
  filter.answer({SYS_renameat}, succeed);
#endif
  // Newer processors have only the calls above.
#ifdef SYS_open
  filter.trapWriting(SYS_open, 1);
  filter.answer({SYS_creat}, SECCOMP_RET_TRAP);
  filter.answer(
      {SYS_rename, SYS_unlink, SYS_mkdir, SYS_rmdir, SYS_link, SYS_symlink, SYS_chmod, SYS_chown},
      succeed);
#endif
  filter.install();
}

}  // namespace replay::os
