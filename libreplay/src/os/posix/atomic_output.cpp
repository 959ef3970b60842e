#include "os/atomic_output.h"

#include <sys/stat.h>
#include <unistd.h>

#include "os/paths.h"
#include "os/posix/files.h"
#include "os/posix/storage_calls.h"

namespace replay::os {
namespace {

std::error_code errorOf(int result) { return {result < 0 ? errno : 0, std::generic_category()}; }

}  // namespace

AtomicOutput::TemporaryName::~TemporaryName() {
  if (!path.empty()) ::unlink(path.c_str());
}

void AtomicOutput::createTemporary() {
  constexpr int flags = O_RDWR | O_CLOEXEC;
  // Whoever opened the temporary file before it took a private target's mode could go on reading.
  const mode_t mode = exists(target_) ? S_IRUSR | S_IWUSR : defaultFileMode;
  if (!options_.startsNamed) {
    file_ = Descriptor(::open(folderOf(target_).c_str(), flags | O_TMPFILE, mode));
  }
  if (file_.isOpen() && exists(linkTo(file_))) return;
  // Network and FAT file systems cannot create a file without a name, so use a temporary name.
  claimTemporaryName([&](const std::string& name) {
    const int number = ::open(name.c_str(), flags | O_CREAT | O_EXCL, mode);
    if (number >= 0) file_ = Descriptor(number);
    return errorOf(number);
  });
}

void AtomicOutput::giveName(bool replaces) {
  const auto link = [&](const std::string& name) {
    return errorOf(storage::link(linkTo(file_).c_str(), name.c_str()));
  };
  if (temporary_.path.empty() && !replaces) {
    if (const std::error_code error = link(target_)) fail(name_, "create it", error);
    return;
  }
  claimTemporaryName(link);
  if (storage::rename(temporary_.path.c_str(), target_.c_str(), replaces) != 0) {
    failWithErrno(name_, "create it");
  }
  temporary_.path.clear();
}

void AtomicOutput::inheritOwnerAndMode() {
  struct stat old {};
  struct stat own {};
  if (::stat(target_.c_str(), &old) != 0 || ::fstat(file_.number(), &own) != 0) return;
  // Set the group and the owner separately, since a user may be allowed to set only the group.
  const bool keptGroup = old.st_gid == own.st_gid || ::fchown(file_.number(), -1, old.st_gid) == 0;
  const bool keptOwner = old.st_uid == own.st_uid || ::fchown(file_.number(), old.st_uid, -1) == 0;
  if (options_.replaces && !(keptOwner && keptGroup)) {
    throw Error(ErrorCode::Io, name_,
                "rewriting it would change its owner or group; run this as "
                "its owner, or write a copy");
  }
  // Ignore failure: file systems that refuse this, such as FAT, have no mode to preserve.
  ::fchmod(file_.number(), old.st_mode & 0777);
}

}  // namespace replay::os
