#include "os/temporary_folder.h"

#include <cstdlib>
#include <filesystem>

#include "os/file.h"
#include "os/paths.h"

namespace replay::os {

TemporaryFolder::TemporaryFolder(const std::string& parent)
    : path_(joinPath(parent, "replay-XXXXXX")) {
  if (::mkdtemp(path_.data()) == nullptr) failWithErrno(parent, "create a folder in it");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace replay::os
