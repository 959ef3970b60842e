#include "os/file_lock.h"

#include "core/error_from.h"
#include "os/file_calls.h"
#include "os/paths.h"

namespace replay::os {

FileLock::FileLock(const std::string& path) {
  // Another process may create it at the same moment.
  if (!exists(path)) errorFrom([&] { writeFile(path, "", false); });
  file_ = openOrFail(path, Access::Write, "lock it");
  waitForLock(file_);
}

}  // namespace replay::os
