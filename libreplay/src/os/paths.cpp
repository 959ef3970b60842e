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

std::pair<std::string, std::string> splitAtShare(const std::string& path) {
  if constexpr (fs::path::preferred_separator == '/') return {"", path};
  std::string text = path;
  std::ranges::replace(text, '\\', '/');
  if (text.size() < 3 || !text.starts_with("//") || text[2] == '/') return {"", path};
  if (text.starts_with("//?/UNC/")) text.erase(2, 6);
  const std::size_t hostEnd = std::min(text.find('/', 2), text.size());
  const std::size_t end = std::min(text.find('/', hostEnd + 1), text.size());
  return {text.substr(0, end), end < text.size() ? text.substr(end) : "/"};
}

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
  const std::string relative = relativePath(followLinks(path), followLinks(folder));
  return !relative.empty() && relative != ".." && !relative.starts_with("../");
}

std::uint64_t sizeOf(const std::string& path) {
  return isRegularFile(path) ? stampOf(path).size : 0;
}

std::string joinPath(const std::string& folder, const std::string& name) {
  if (!splitAtShare(name).first.empty()) return pathText(nativePath(name));
  const auto [share, rest] = splitAtShare(folder);
  const fs::path joined = nativePath(rest) / nativePath(name);
  return (joined.has_root_name() ? "" : share) + pathText(joined);
}

std::string folderOf(const std::string& path) {
  const auto [share, rest] = splitAtShare(path);
  return share + pathText(nativePath(rest).parent_path());
}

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
  const auto [share, rest] = splitAtShare(path.empty() ? "." : path);
  const fs::path normal = nativePath(rest).lexically_normal();
  return share + pathText(normal.has_filename() ? normal : normal.parent_path());
}

std::string relativePath(const std::string& path, const std::string& folder) {
  const auto [share, rest] = splitAtShare(path);
  const auto [folderShare, folderRest] = splitAtShare(folder);
  if (toLower(share) != toLower(folderShare)) return "";
  return pathText(nativePath(rest).lexically_relative(nativePath(folderRest)));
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
