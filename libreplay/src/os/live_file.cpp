#include "os/live_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "os/atomic_output.h"
#include "os/paths.h"
#include "os/writer_watch.h"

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

bool fileSizeIsLimited() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

void LiveFile::write(Bytes bytes) {
  // The guard costs two system calls a tick, so an ordinary file does without it.
  std::optional<WriteSignalGuard> guard;
  if (maySignal_) guard.emplace();
  if (file_.number() < 0) return create(bytes);
  FileOutput::write(bytes);
}

void LiveFile::create(Bytes firstBytes) {
  if (exists(name_) && !isRegularFile(name_)) {
    file_ = openOrFail(name_, O_WRONLY, "create it");
    return FileOutput::write(firstBytes);
  }
  if (overwrite_ && exists(name_) && ::access(name_.c_str(), W_OK) != 0) {
    failWithErrno(name_, "create it");
  }
  lastKnownPath_ = followLinks(name_);
  // The file must start with a name, or linkTo() would not follow its later renames.
  AtomicOutput fresh(name_, {.overwrite = overwrite_, .startsNamed = true});
  announceWriter(fresh.descriptor());
  fresh.write(firstBytes);
  Descriptor kept = duplicate(fresh.descriptor(), name_);
  fresh.publish();
  file_ = std::move(kept);
  maySignal_ = fileSizeIsLimited();
}

std::string LiveFile::currentPath() const {
  for (const std::string& path : {lastKnownPath_, targetOfLink(linkTo(file_))}) {
    if (stampOf(path).isSameFileAs(stampOf(file_))) return path;
  }
  return "";
}

std::unique_ptr<Input> LiveFile::reopen() const {
  if (!isRegularFile(file_)) return nullptr;
  const std::string path = currentPath();
  const bool wasMoved = !path.empty() && !isSameFile(path, name_);
  return std::make_unique<FileInput>(duplicate(file_, name_), wasMoved ? path : name_, true);
}

bool LiveFile::replace(const Rewrite& rewrite) {
  const std::string path = isRegularFile(file_) ? currentPath() : "";
  if (path.empty()) return false;
  const WriteSignalGuard guard;
  auto output =
      std::make_unique<AtomicOutput>(path, AtomicOutput::Options{.replaces = stampOf(file_)});
  Descriptor replacement = duplicate(output->descriptor(), name_);
  rewrite(reopen(), std::move(output));
  file_ = std::move(replacement);
  lastKnownPath_ = path;
  return true;
}

std::string LiveFile::requirePath() const {
  std::string path = isRegularFile(file_) ? currentPath() : "";
  if (!path.empty()) return path;
  throw Error(ErrorCode::Io, name_ +
                                 ": its old ticks cannot be dropped, since it is not a regular "
                                 "file or was deleted; record to a file that nothing else uses");
}

std::unique_ptr<LiveFile> LiveFile::createReplacement() const {
  auto next = std::make_unique<LiveFile>(name_, true);
  next->unnamed_ = std::make_unique<AtomicOutput>(
      requirePath(), AtomicOutput::Options{.replaces = stampOf(file_)});
  next->file_ = duplicate(next->unnamed_->descriptor(), name_);
  next->maySignal_ = maySignal_;
  return next;
}

void LiveFile::takePlaceOf(const LiveFile& old) {
  lastKnownPath_ = old.requirePath();
  unnamed_->publishOver(lastKnownPath_, stampOf(old.file_));
  unnamed_.reset();
  // Only a file that was opened by its name can be found again after a rename.
  Descriptor named(::open(lastKnownPath_.c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
  if (stampOf(named).isSameFileAs(stampOf(file_))) file_ = std::move(named);
  announceWriter(file_);
}

std::unique_ptr<Output> createInPlace(const std::string& path, bool overwrite) {
  return std::make_unique<LiveFile>(path, overwrite);
}

}  // namespace replay::os
