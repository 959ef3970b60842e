#include "support/files.h"

#include "os/file.h"
#include "os/paths.h"

namespace replay::test {

TempFolder::TempFolder() : folder_(os::temporaryFolder()) {}

std::string TempFolder::write(const std::string& name, std::string_view content) const {
  std::string path = *this / name;
  os::createFolders(os::folderOf(path));
  os::createInPlace(path, true)->write(asBytes(content));
  return path;
}

std::string TempFolder::read(const std::string& name) const { return os::readFile(*this / name); }

std::vector<std::string> TempFolder::files() const { return os::filesBelow(path()); }

std::string sourcePath(const std::string& relative) {
  return os::followLinks(REPLAY_SOURCE) + "/" + relative;
}
std::string corpusPath(const std::string& relative) {
  return os::followLinks(REPLAY_CORPUS) + "/" + relative;
}
bool hasCorpus() { return os::isFolder(REPLAY_CORPUS); }

}  // namespace replay::test
