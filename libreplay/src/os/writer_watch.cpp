#include "os/writer_watch.h"

#include "core/error_from.h"
#include "os/file_calls.h"
#include "os/paths.h"

namespace replay::os {

void announceWriter(const Descriptor& file, bool willReplaceIt) {
  if (willReplaceIt) lockIfFree(file, LockByte::Replacer);
  lockIfFree(file, LockByte::Writer);
}

void withdrawWriter(const Descriptor& file) {
  unlock(file, LockByte::Writer);
  unlock(file, LockByte::Replacer);
}

bool isToBeReplaced(const std::string& path) {
  return isLocked(openToWatch(path), LockByte::Replacer).value_or(false);
}

void refuseIfBeingWritten(const std::string& path) {
  if (!isRegularFile(path) || !isLocked(openToWatch(path), LockByte::Writer).value_or(false))
    return;
  throw Error(ErrorCode::Io, path, "it is being recorded; wait for that, or choose another name");
}

Descriptor lockFile(const std::string& path) {
  // Another process may create it at the same moment.
  if (!exists(path)) errorFrom([&] { writeFile(path, "", false); });
  Descriptor file = openOrFail(path, Access::Write, "lock it");
  waitForLock(file);
  return file;
}

WriterWatch::WriterWatch(const std::string& path, bool wasAnnounced)
    : file_(openToWatch(path)), wasSeen_(wasAnnounced) {}

bool WriterWatch::hasLeft() {
  const std::optional<bool> isThere = isLocked(file_, LockByte::Writer);
  wasSeen_ = wasSeen_ || isThere == true;
  return isThere == false && (wasSeen_ || wasDeleted(file_));
}

}  // namespace replay::os
