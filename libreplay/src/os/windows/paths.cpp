#include "os/paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "os/file_calls.h"
#include "os/native_path.h"
#include "os/process.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

std::string absolutePath(const std::string& path) {
  return pathText(filledText([&](wchar_t* text, DWORD size) {
    return ::GetFullPathNameW(widePath(path.empty() ? "." : path).c_str(), size, text, nullptr);
  }));
}

/// Empty if nothing is there.
std::string resolved(const std::string& path) {
  const Descriptor file = openShared(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  return file.isOpen() ? currentPathOf(file) : "";
}

}  // namespace

std::filesystem::path nativePath(const std::string& path) { return widePath(path); }

std::string pathText(const std::filesystem::path& path) {
  std::string text = narrow(path.native());
  std::ranges::replace(text, '\\', '/');
  return text;
}

// NUL, CON and named pipes all become paths that begin so.
bool isSpecialFile(const std::string& path) {
  return absolutePath(path).starts_with("//./") || isFolder(path);
}

std::string targetOfLink(const std::string& path) {
  const DWORD attributes = ::GetFileAttributesW(widePath(path).c_str());
  const bool isLink =
      attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
  return isLink ? resolved(path) : "";
}

std::string followLinks(const std::string& path) {
  const std::string absolute = absolutePath(path);
  if (absolute.empty()) failWithLastError(path, "resolve it");
  if (std::string found = resolved(absolute); !found.empty()) return found;
  const std::string folder = folderOf(absolute);
  return folder == absolute || folder.size() < 3
             ? absolute
             : joinPath(followLinks(folder), fileNameOf(absolute));
}

TemporaryFolder::TemporaryFolder(const std::string& parent) {
  for (std::uint64_t number = ::GetTickCount64();; ++number) {
    path_ = joinPath(parent, fmt::format("replay-{}-{}", ownProcessId(), number));
    if (::CreateDirectoryW(widePath(path_).c_str(), nullptr)) return;
    if (lastError() != std::errc::file_exists) failWithLastError(parent, "create a folder in it");
  }
}

}  // namespace replay::os
