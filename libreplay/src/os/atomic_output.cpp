#include "os/atomic_output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "os/paths.h"
#include "os/storage_calls.h"
#include "os/writer_watch.h"

namespace replay::os {

AtomicOutput::TemporaryName::~TemporaryName() {
  if (!path.empty()) ::unlink(path.c_str());
}

template <typename Create>
void AtomicOutput::claimTemporaryName(Create create) {
  for (int attempt = 0; temporary_.path.empty(); ++attempt) {
    std::string name =
        joinPath(folderOf(target_), fmt::format(".replay-{}-{}.tmp", ::getpid(), attempt));
    if (create(name.c_str()) >= 0) {
      temporary_.path = std::move(name);
    } else if (errno != EEXIST) {
      failWithErrno(name_, "create it");
    }
  }
}

AtomicOutput::AtomicOutput(const std::string& path, const Options& options)
    : FileOutput(Descriptor(), path), options_(options), target_(followLinks(path)) {
  requireReplaceable();
  constexpr int flags = O_RDWR | O_CLOEXEC;
  if (!options.startsNamed) {
    file_ = Descriptor(::open(folderOf(target_).c_str(), flags | O_TMPFILE, defaultFileMode));
  }
  // Network and FAT file systems cannot create a file without a name, so use a temporary name.
  if (file_.number() < 0 || !exists(linkTo(file_))) {
    claimTemporaryName([&](const char* name) {
      const int number = ::open(name, flags | O_CREAT | O_EXCL, defaultFileMode);
      if (number >= 0) file_ = Descriptor(number);
      return number;
    });
  }
  inheritOwnerAndMode();
}

void AtomicOutput::commit() {
  FileOutput::commit();
  publish();
}

void AtomicOutput::publish() {
  requireReplaceable();
  const auto link = [&](const char* name) { return storage::link(linkTo(file_).c_str(), name); };
  const bool replaces = (options_.overwrite || options_.replaces) && exists(target_);
  if (temporary_.path.empty() && !replaces) {
    if (link(target_.c_str()) != 0) failWithErrno(name_, "create it");
    return;
  }
  claimTemporaryName(link);
  if (storage::rename(temporary_.path.c_str(), target_.c_str(), replaces) != 0) {
    failWithErrno(name_, "create it");
  }
  temporary_.path.clear();
}

void AtomicOutput::publishOver(const std::string& path, const FileStamp& stamp) {
  target_ = path;
  options_.replaces = stamp;
  publish();
}

void AtomicOutput::requireReplaceable() const {
  if (options_.replaces) {
    if (stampOf(target_) == *options_.replaces) return;
    throw Error(ErrorCode::Io, name_ +
                                   ": it was changed or replaced while it was being rewritten, so "
                                   "it is left as it is; try again");
  }
  if (!exists(target_)) return;
  errno = EEXIST;
  if (!options_.overwrite) failWithErrno(name_, "create it");
  refuseIfBeingWritten(target_);
}

void AtomicOutput::inheritOwnerAndMode() {
  struct stat old {};
  struct stat own {};
  if (::stat(target_.c_str(), &old) != 0 || ::fstat(file_.number(), &own) != 0) return;
  // Set the group and the owner separately, since a user may be allowed to set only the group.
  const bool keptGroup = old.st_gid == own.st_gid || ::fchown(file_.number(), -1, old.st_gid) == 0;
  const bool keptOwner = old.st_uid == own.st_uid || ::fchown(file_.number(), old.st_uid, -1) == 0;
  if (options_.replaces && !(keptOwner && keptGroup)) {
    throw Error(ErrorCode::Io, name_ +
                                   ": rewriting it would change its owner or group; run this as "
                                   "its owner, or write a copy");
  }
  // Ignore failure: file systems that refuse this, such as FAT, have no mode to preserve.
  ::fchmod(file_.number(), old.st_mode & 0777);
}

std::unique_ptr<Output> createAtomically(const std::string& path, bool overwrite) {
  // Write to a device or a pipe directly, since a rename would replace it.
  if (exists(path) && !isRegularFile(path)) {
    return std::make_unique<FileOutput>(openOrFail(path, O_WRONLY, "create it"), path);
  }
  return std::make_unique<AtomicOutput>(path, AtomicOutput::Options{.overwrite = overwrite});
}

std::unique_ptr<Output> replaceIfUnchanged(const std::string& path, const FileStamp& stamp) {
  return std::make_unique<AtomicOutput>(path, AtomicOutput::Options{.replaces = stamp});
}

}  // namespace replay::os
