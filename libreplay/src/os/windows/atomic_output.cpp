#include "os/atomic_output.h"

#include <fmt/format.h>

#include <cstring>
#include <thread>

#include "os/paths.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

/// While this is set, the system removes the file when it is closed, even after a crash.
bool setDeleteOnClose(const Descriptor& file, bool deletes) {
  FILE_DISPOSITION_INFO info{deletes};
  return ::SetFileInformationByHandle(handleOf(file), FileDispositionInfo, &info, sizeof info);
}

/// Whether its folder lists `path`. That needs no access to the file.
bool isListed(const std::string& path) {
  WIN32_FIND_DATAW found{};
  HANDLE search = ::FindFirstFileW(widePath(path).c_str(), &found);
  return search != INVALID_HANDLE_VALUE && ::FindClose(search);
}

constexpr DWORD replaceExisting = 1;
/// With this, the file that is replaced may be open. It needs NTFS, and Windows 10 of 2016.
constexpr DWORD posixSemantics = 2;

std::error_code rename(const Descriptor& file, const std::string& to, DWORD flags) {
  // Older headers do not name FileRenameInfoEx, or the flags that it reads from the first word.
  constexpr auto renameWithFlags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  const std::wstring name = widePath(to);
  const std::size_t nameBytes = name.size() * sizeof(wchar_t);
  Buffer request(sizeof(FILE_RENAME_INFO) + nameBytes);
  reinterpret_cast<FILE_RENAME_INFO*>(request.data())->FileNameLength =
      static_cast<DWORD>(nameBytes);
  std::memcpy(request.data(), &flags, sizeof flags);
  std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileName), name.data(), nameBytes);
  const bool renamed = ::SetFileInformationByHandle(
      handleOf(file), (flags & posixSemantics) != 0 ? renameWithFlags : FileRenameInfo,
      request.data(), static_cast<DWORD>(request.size()));
  return renamed ? std::error_code() : lastError();
}

/// Where an open file cannot be replaced in one step, it can still be moved out of the way. A crash
/// between the two renames leaves both files, under other names.
std::error_code replaceInTwoSteps(const Descriptor& file, const std::string& target,
                                  const std::string& aside) {
  const Descriptor old = openShared(target, DELETE);
  if (!old.isOpen()) return lastError();
  if (const std::error_code error = rename(old, aside, replaceExisting)) return error;
  const std::error_code error = rename(file, target, 0);
  error ? void(rename(old, target, 0)) : void(setDeleteOnClose(old, true));
  return error;
}

std::error_code replace(const Descriptor& file, const std::string& target,
                        const std::string& aside) {
  if ((::GetFileAttributesW(widePath(target).c_str()) & FILE_ATTRIBUTE_READONLY) != 0) {
    return make_error_code(std::errc::permission_denied);
  }
  // Virus scanners and indexers hold a file for a moment after it has changed.
  for (int attempt = 0;; ++attempt) {
    if (!rename(file, target, replaceExisting | posixSemantics)) return {};
    if (!rename(file, target, replaceExisting)) return {};
    const std::error_code error = replaceInTwoSteps(file, target, aside);
    if (error != std::errc::device_or_resource_busy || attempt == 20) return error;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

// The file is marked for deletion for as long as it has this name.
AtomicOutput::TemporaryName::~TemporaryName() = default;

void AtomicOutput::createTemporary() {
  claimTemporaryName([&](const std::string& name) {
    temporary_.remover = openShared(name, DELETE, CREATE_NEW);
    if (temporary_.remover.isOpen()) return std::error_code();
    // A name that is marked for deletion is refused as if for lack of permission.
    const std::error_code error = lastError();
    return isListed(name) ? make_error_code(std::errc::file_exists) : error;
  });
  // fopen() cannot open a file while any handle has the right to delete it. So the handle that is
  // kept for writing lacks that right.
  file_ = openShared(temporary_.path, GENERIC_READ | GENERIC_WRITE);
  const std::error_code error = file_.isOpen() ? std::error_code() : lastError();
  setDeleteOnClose(temporary_.remover, true);
  if (error) fail(name_, "create it", error);
}

// A new file takes its permissions from its folder, as the old one normally has.
void AtomicOutput::inheritOwnerAndMode() {}

void AtomicOutput::giveName(bool replaces) {
  const Descriptor& remover = temporary_.remover;
  if (!setDeleteOnClose(remover, false)) failWithLastError(name_, "create it");
  const std::string aside = fmt::format("{}.{}.old", temporary_.path, ::GetTickCount64());
  const std::error_code error =
      replaces ? replace(remover, target_, aside) : rename(remover, target_, 0);
  if (error) {
    setDeleteOnClose(remover, true);
    fail(name_, "create it", error);
  }
  temporary_.path.clear();
  temporary_.remover = Descriptor();
}

}  // namespace replay::os
