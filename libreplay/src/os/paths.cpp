#include "os/paths.h"

#include <algorithm>
#include <fstream>

#include "core/text.h"
#include "os/file_calls.h"
#include "os/native_path.h"

namespace replay::os {
namespace {

namespace fs = std::filesystem;

fs::file_status statusOf(const std::string& path) {
  std::error_code ignored;
  return fs::status(nativePath(path), ignored);
}

void failIf(std::error_code error, const std::string& path, std::string_view action) {
  if (error) fail(path, action, error);
}

/// Whether following a link to a folder would loop, because that folder holds the link.
bool leadsBack(const fs::path& link) {
  for (fs::path above = link.parent_path(); above.has_relative_path();
       above = above.parent_path()) {
    if (isWithin(pathText(above), pathText(link))) return true;
  }
  return false;
}

}  // namespace

bool exists(const std::string& path) { return fs::exists(statusOf(path)); }
bool isRegularFile(const std::string& path) { return fs::is_regular_file(statusOf(path)); }
bool isFolder(const std::string& path) { return fs::is_directory(statusOf(path)); }

bool isSameFile(const std::string& a, const std::string& b) {
  const FileStamp stamp = stampOf(a);
  return stamp != FileStamp() && stamp.isSameFileAs(stampOf(b));
}

void refuseToOverwrite(const std::string& input, const std::string& output) {
  if (!isRegularFile(output)) return;
  const FileStamp read = input == "-" ? stampOf(duplicate(StandardStream::Input)) : stampOf(input);
  if (read != FileStamp() && read.isSameFileAs(stampOf(output))) {
    throw Error(ErrorCode::BadInput, output,
                "it is also an input, which is never overwritten; choose another name");
  }
}

bool isWithin(const std::string& path, const std::string& folder) {
  const fs::path relative =
      nativePath(followLinks(path)).lexically_relative(nativePath(followLinks(folder)));
  return !relative.empty() && *relative.begin() != "..";
}

std::uint64_t sizeOf(const std::string& path) {
  return isRegularFile(path) ? stampOf(path).size : 0;
}

std::string joinPath(const std::string& folder, const std::string& name) {
  return pathText(nativePath(folder) / nativePath(name));
}

std::string folderOf(const std::string& path) { return pathText(nativePath(path).parent_path()); }
std::string fileNameOf(const std::string& path) { return pathText(nativePath(path).filename()); }

std::string extensionOf(const std::string& path) {
  const std::string dotted = pathText(nativePath(path).extension());
  return dotted.empty() ? dotted : toLower(dotted.substr(1));
}

std::string withExtension(const std::string& path, const std::string& extension) {
  return pathText(nativePath(path).replace_extension(nativePath(extension)));
}

std::string madeRelative(const std::string& path) {
  fs::path relative;
  for (const fs::path& part : nativePath(path).lexically_normal().relative_path()) {
    if (part != "..") relative /= part;
  }
  return pathText(relative);
}

std::string normalPath(const std::string& path) {
  const fs::path normal = nativePath(path.empty() ? "." : path).lexically_normal();
  return pathText(normal.has_filename() ? normal : normal.parent_path());
}

std::string relativePath(const std::string& path, const std::string& folder) {
  return pathText(nativePath(path).lexically_relative(nativePath(folder)));
}

std::string temporaryFolder() {
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error);
  failIf(error, "TMPDIR", "use it");
  return pathText(folder);
}

std::vector<std::string> namesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(nativePath(folder), error), end; !error && entry != end;
       entry.increment(error))
    names.push_back(pathText(entry->path().filename()));
  return names;
}

std::vector<std::string> filesBelow(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  const fs::path root = nativePath(folder);
  constexpr auto options = fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(root, options, error), end; !error && entry != end;
       entry.increment(error)) {
    // A broken link is listed, so that it is reported instead of passed over.
    if (!isFolder(pathText(entry->path()))) {
      files.push_back(pathText(entry->path().lexically_relative(root)));
    } else if (entry->path().filename() == ".git" ||
               (!targetOfLink(pathText(entry->path())).empty() && leadsBack(entry->path()))) {
      entry.disable_recursion_pending();
    }
  }
  failIf(error, folder, "list it");
  std::ranges::sort(files);
  return files;
}

void createFolders(const std::string& path) {
  std::error_code error;
  if (!path.empty()) fs::create_directories(nativePath(path), error);
  failIf(error, path, "create it");
}

void appendToFile(const std::string& path, const std::string& text) {
  std::ofstream file(nativePath(path), std::ios::app | std::ios::binary);
  if (!(file << text).flush()) failWithErrno(path, "write it");
}

void removeFile(const std::string& path) {
  std::error_code error;
  fs::remove(nativePath(path), error);
  failIf(error, path, "remove it");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(nativePath(path_), ignored);
}

}  // namespace replay::os
