#include "os/writer_watch.h"

#include "os/file_calls.h"
#include "os/paths.h"

namespace replay::os {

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
