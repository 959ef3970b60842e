#include "os/temporary_folder.h"

#include "os/native_path.h"

namespace replay::os {

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(nativePath(path_), ignored);
}

}  // namespace replay::os
