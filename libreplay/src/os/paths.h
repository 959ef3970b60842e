#pragma once

// std::filesystem behind plain strings: its header is slow to compile, and it throws its own
// errors.

#include <cstdint>
#include <string>
#include <vector>

namespace replay::os {

#ifdef _WIN32
constexpr const char* nullDevice = "NUL";
#else
constexpr const char* nullDevice = "/dev/null";
#endif

bool exists(const std::string& path);
bool isRegularFile(const std::string& path);
bool isFolder(const std::string& path);
/// Whether something other than a regular file is there: a pipe, a device or a folder.
bool isSpecialFile(const std::string& path);
/// Whether two paths lead to one file, following links. False if either is missing.
bool isSameFile(const std::string& a, const std::string& b);
/// Throws Error (BadInput) if `input` and `output` are the same file. `-` is standard input.
void refuseToOverwrite(const std::string& input, const std::string& output);
/// Whether `path` is `folder` or lies below it, also through links.
bool isWithin(const std::string& path, const std::string& folder);
/// Zero for anything but a regular file.
std::uint64_t sizeOf(const std::string& path);

std::string joinPath(const std::string& folder, const std::string& name);
std::string folderOf(const std::string& path);
std::string fileNameOf(const std::string& path);
/// Returns the extension in lower case, without the dot.
std::string extensionOf(const std::string& path);
std::string withExtension(const std::string& path, const std::string& extension);
/// Removes a leading slash and any `..` from `path`, so that it can be placed below another folder.
std::string madeRelative(const std::string& path);
/// `path` without needless `.`, `..` and last slash. An empty one gives `.`.
std::string normalPath(const std::string& path);
/// The way from `folder` to `path`. Both are absolute.
std::string relativePath(const std::string& path, const std::string& folder);
/// What a symbolic link holds; empty for anything else.
std::string targetOfLink(const std::string& path);
/// An absolute path with no links in it. Its last parts need not exist.
std::string followLinks(const std::string& path);
std::string temporaryFolder();

/// What is directly in `folder`. Nothing if that cannot be listed.
std::vector<std::string> namesIn(const std::string& folder);
/// The files at any depth below `folder`, relative to it and sorted. Folders called `.git` are
/// left out, since the checkouts of other revisions are kept there.
std::vector<std::string> filesBelow(const std::string& folder);
void createFolders(const std::string& path);
/// Creates the file if it is missing.
void appendToFile(const std::string& path, const std::string& text);
void removeFile(const std::string& path);

/// Whether `path`, or the link that it is, belongs to an account that neither runs this process
/// nor owns the current folder. False if nothing is there.
bool belongsToStranger(const std::string& path);

/// A new folder for this user alone, removed with all that is in it.
class TemporaryFolder {
 public:
  /// Throws Error (Io).
  explicit TemporaryFolder(const std::string& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace replay::os
