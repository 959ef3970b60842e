#include "os/paths.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "core/text.h"
#include "os/file.h"

namespace replay::os {
namespace {

namespace fs = std::filesystem;

fs::file_status statusOf(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

void failIf(std::error_code error, const std::string& path, std::string_view action) {
  errno = error.value();
  if (error) failWithErrno(path, action);
}

/// Whether following a link to a folder would loop, because that folder holds the link.
bool leadsBack(const fs::path& link) {
  for (fs::path above = link.parent_path(); above.has_relative_path();
       above = above.parent_path()) {
    if (isWithin(above, link)) return true;
  }
  return false;
}

}  // namespace

bool exists(const std::string& path) { return fs::exists(statusOf(path)); }
bool isRegularFile(const std::string& path) { return fs::is_regular_file(statusOf(path)); }
bool isFolder(const std::string& path) { return fs::is_directory(statusOf(path)); }

bool isSameFile(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

void refuseToOverwrite(const std::string& input, const std::string& output) {
  if (isRegularFile(output) && isSameFile(input == "-" ? "/dev/stdin" : input, output)) {
    throw Error(ErrorCode::BadInput,
                output + ": it is also an input, which is never overwritten; choose another name");
  }
}

bool isWithin(const std::string& path, const std::string& folder) {
  const fs::path relative = fs::path(followLinks(path)).lexically_relative(followLinks(folder));
  return !relative.empty() && *relative.begin() != "..";
}

std::uint64_t sizeOf(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  return error ? 0 : size;
}

std::string joinPath(const std::string& folder, const std::string& name) {
  return fs::path(folder) / name;
}

std::string folderOf(const std::string& path) { return fs::path(path).parent_path(); }
std::string fileNameOf(const std::string& path) { return fs::path(path).filename(); }

std::string extensionOf(const std::string& path) {
  const std::string dotted = fs::path(path).extension();
  return dotted.empty() ? dotted : toLower(dotted.substr(1));
}

std::string withExtension(const std::string& path, const std::string& extension) {
  return fs::path(path).replace_extension(extension);
}

std::string madeRelative(const std::string& path) {
  fs::path relative;
  for (const fs::path& part : fs::path(path).lexically_normal().relative_path()) {
    if (part != "..") relative /= part;
  }
  return relative;
}

std::string targetOfLink(const std::string& path) {
  std::error_code ignored;
  return fs::read_symlink(path, ignored);
}

std::string followLinks(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  failIf(error, path, "resolve it");
  // weakly_canonical() stops at a link to a file that is yet to be created.
  const std::string target = targetOfLink(resolved);
  return target.empty() ? resolved.string() : followLinks(resolved.parent_path() / target);
}

std::string temporaryFolder() {
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error);
  failIf(error, "TMPDIR", "use it");
  return folder;
}

std::vector<std::string> filesBelow(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  constexpr auto options = fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(folder, options, error), end; !error && entry != end;
       entry.increment(error)) {
    // A broken link is listed, so that it is reported instead of passed over.
    if (!isFolder(entry->path())) {
      files.push_back(entry->path().lexically_relative(folder));
    } else if (entry->is_symlink(error) && leadsBack(entry->path())) {
      entry.disable_recursion_pending();
    }
  }
  failIf(error, folder, "list it");
  std::ranges::sort(files);
  return files;
}

void createFolders(const std::string& path) {
  std::error_code error;
  if (!path.empty()) fs::create_directories(path, error);
  failIf(error, path, "create it");
}

void removeFile(const std::string& path) {
  std::error_code error;
  fs::remove(path, error);
  failIf(error, path, "remove it");
}

}  // namespace replay::os
