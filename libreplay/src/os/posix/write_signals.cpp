#include <sys/resource.h>

#include <csignal>

#include "os/file_calls.h"

namespace replay::os {
namespace {

/// Blocks SIGPIPE and SIGXFSZ on this thread while it exists, so that a failed write returns an
/// error instead of ending the process.
class WriteSignalGuard {
 public:
  WriteSignalGuard() {
    ::sigemptyset(&signals_);
    ::sigaddset(&signals_, SIGPIPE);
    ::sigaddset(&signals_, SIGXFSZ);
    ::pthread_sigmask(SIG_BLOCK, &signals_, &previous_);
  }
  WriteSignalGuard(const WriteSignalGuard&) = delete;
  WriteSignalGuard& operator=(const WriteSignalGuard&) = delete;
  ~WriteSignalGuard() {
    // A failed write leaves its signal pending, and unblocking would deliver it.
    const timespec noWait{};
    if (std::uncaught_exceptions() > 0) ::sigtimedwait(&signals_, nullptr, &noWait);
    ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
  }

 private:
  sigset_t signals_{};
  sigset_t previous_{};
};

}  // namespace

void blockSignals() {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

bool fileSizeIsLimited() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void withoutWriteSignals(const std::function<void()>& work) {
  const WriteSignalGuard guard;
  work();
}

}  // namespace replay::os
