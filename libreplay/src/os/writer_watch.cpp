#include "os/writer_watch.h"

#include <fcntl.h>

#include <limits>
#include <optional>

#include "os/file_streams.h"
#include "os/paths.h"
#include "replay/error.h"

namespace replay::os {
namespace {

/// The lock that marks a file as being written. It covers one byte far past the end, because some
/// network file systems stop readers from reading locked bytes.
struct flock writersLock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = std::numeric_limits<off_t>::max() - 1;
  lock.l_len = 1;
  return lock;
}

Descriptor openToWatch(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

/// Returns nothing on a file system where locks do not work.
std::optional<bool> hasWriter(const Descriptor& file) {
  struct flock lock = writersLock();
  if (::fcntl(file.number(), F_OFD_GETLK, &lock) != 0) return std::nullopt;
  return lock.l_type != F_UNLCK;
}

}  // namespace

void announceWriter(const Descriptor& file) {
  struct flock lock = writersLock();
  ::fcntl(file.number(), F_OFD_SETLK, &lock);
}

void refuseIfBeingWritten(const std::string& path) {
  if (!isRegularFile(path) || !hasWriter(openToWatch(path)).value_or(false)) return;
  throw Error(ErrorCode::Io,
              path + ": it is being recorded; wait for that, or choose another name");
}

WriterWatch::WriterWatch(const std::string& path) : file_(openToWatch(path)) {}

bool WriterWatch::hasLeft() {
  const std::optional<bool> isThere = hasWriter(file_);
  wasSeen_ = wasSeen_ || isThere == true;
  return isThere == false && (wasSeen_ || wasDeleted(file_));
}

}  // namespace replay::os
