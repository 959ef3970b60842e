#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/paths.h"

namespace replay::test {

/// A new empty folder, removed with all that is in it.
class TempFolder {
 public:
  TempFolder();

  [[nodiscard]] const std::string& path() const { return folder_.path(); }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path() + "/" + name; }
  /// Makes the folders that `name` needs, and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// At any depth, sorted.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  os::TemporaryFolder folder_;
};

/// Below the project's root.
std::string sourcePath(const std::string& relative);
/// Below the folder of real games' files, which is not part of the project.
std::string corpusPath(const std::string& relative);
bool hasCorpus();

}  // namespace replay::test

#define SKIP_WITHOUT_CORPUS()       \
  if (!::replay::test::hasCorpus()) \
  GTEST_SKIP() << "no real games' files at " << ::replay::test::corpusPath("")
