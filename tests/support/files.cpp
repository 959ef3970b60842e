#include "support/files.h"

#include <cstdlib>
#include <filesystem>

#include "os/file.h"
#include "os/paths.h"

namespace replay::test {

TempFolder::TempFolder() : path_(os::joinPath(os::temporaryFolder(), "replay-test-XXXXXX")) {
  if (::mkdtemp(path_.data()) == nullptr) os::failWithErrno(path_, "create it");
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view content) const {
  std::string path = *this / name;
  os::createFolders(os::folderOf(path));
  os::createInPlace(path, true)->write(asBytes(content));
  return path;
}

std::string TempFolder::read(const std::string& name) const { return os::readFile(*this / name); }

std::vector<std::string> TempFolder::files() const { return os::filesBelow(path_); }

std::string sourcePath(const std::string& relative) { return REPLAY_SOURCE "/" + relative; }
std::string corpusPath(const std::string& relative) { return REPLAY_CORPUS "/" + relative; }
bool hasCorpus() { return os::isFolder(REPLAY_CORPUS); }

}  // namespace replay::test
