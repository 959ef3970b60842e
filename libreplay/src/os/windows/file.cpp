#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "os/file_streams.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

/// A larger write to a pipe or a network drive may fail for want of the system's memory.
constexpr std::size_t mostAtOnce = std::size_t{16} << 20;

DWORD sizeForOneCall(std::size_t size) { return static_cast<DWORD>(std::min(size, mostAtOnce)); }

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

OVERLAPPED positionAt(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return position;
}

/// On ReFS only the 128-bit id is unique. Its upper half goes into the device, which keeps the
/// files of one volume apart. FAT has no such id.
FileStamp identityOf(const Descriptor& file) {
  if (FILE_ID_INFO whole{};
      ::GetFileInformationByHandleEx(handleOf(file), FileIdInfo, &whole, sizeof whole)) {
    std::array<std::uint64_t, 2> halves{};
    std::memcpy(halves.data(), &whole.FileId, sizeof halves);
    return {whole.VolumeSerialNumber ^ halves[1], halves[0]};
  }
  BY_HANDLE_FILE_INFORMATION info{};
  ::GetFileInformationByHandle(handleOf(file), &info);
  return {info.dwVolumeSerialNumber, joined(info.nFileIndexHigh, info.nFileIndexLow)};
}

Descriptor copyOf(HANDLE handle) {
  HANDLE self = ::GetCurrentProcess();
  HANDLE copy = nullptr;
  // INVALID_HANDLE_VALUE also stands for this process, so copying it would succeed.
  if (handle == INVALID_HANDLE_VALUE) handle = nullptr;
  ::DuplicateHandle(self, handle, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
  return own(copy);
}

}  // namespace

Descriptor::~Descriptor() {
  if (!isOpen()) return;
  // The caller may be about to report an earlier failure.
  const DWORD earlier = ::GetLastError();
  ::CloseHandle(handleOf(number_));
  ::SetLastError(earlier);
}

Descriptor openOrFail(const std::string& path, Access access, std::string_view action) {
  Descriptor file = openShared(path, access == Access::Read ? GENERIC_READ : GENERIC_WRITE,
                               access == Access::EmptyAndWrite ? TRUNCATE_EXISTING : OPEN_EXISTING);
  if (file.isOpen()) return file;
  const std::error_code cause = lastError();
  fail(path, action, isFolder(path) ? make_error_code(std::errc::is_a_directory) : cause);
}

Descriptor openNullDevice() { return openShared(nullDevice, GENERIC_READ | GENERIC_WRITE); }

void requireWritable(const std::string& path) { openOrFail(path, Access::Write, "create it"); }

Descriptor duplicate(const Descriptor& file, const std::string& name) {
  Descriptor copy = copyOf(handleOf(file));
  if (!copy.isOpen()) failWithLastError(name, "open it");
  return copy;
}

Descriptor duplicate(StandardStream stream) {
  constexpr std::array names = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  return copyOf(::GetStdHandle(names.at(static_cast<std::size_t>(stream))));
}

Descriptor createScratch(std::string& path) {
  const std::string folder = temporaryFolder();
  for (std::uint64_t number = ::GetTickCount64();; ++number) {
    path = joinPath(folder, fmt::format("replay-{}-{}.tmp", ownProcessId(), number));
    Descriptor file = openShared(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                                 FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
    if (file.isOpen()) return file;
    if (lastError() != std::errc::file_exists) failWithLastError(path, "create it");
  }
}

bool isRegularFile(const Descriptor& file) {
  return file.isOpen() && ::GetFileType(handleOf(file)) == FILE_TYPE_DISK;
}

bool isAtStart(const Descriptor& file) {
  LARGE_INTEGER position{};
  return ::SetFilePointerEx(handleOf(file), {}, &position, FILE_CURRENT) && position.QuadPart == 0;
}

bool wasDeleted(const Descriptor& file) {
  FILE_STANDARD_INFO info{};
  return isRegularFile(file) &&
         ::GetFileInformationByHandleEx(handleOf(file), FileStandardInfo, &info, sizeof info) &&
         (info.DeletePending || info.NumberOfLinks == 0);
}

std::string currentPathOf(const Descriptor& file) {
  std::string path = narrow(filledText([&](wchar_t* text, DWORD size) {
    return ::GetFinalPathNameByHandleW(handleOf(file), text, size, FILE_NAME_NORMALIZED);
  }));
  std::ranges::replace(path, '\\', '/');
  if (path.starts_with("//?/UNC/")) return "//" + path.substr(8);
  return path.starts_with("//?/") ? path.substr(4) : path;
}

// A handle follows its file through every rename.
void keepTrackOf(Descriptor& /*file*/, const std::string& /*path*/) {}

// Syncing a file on Windows also writes out its folder entry.
void syncFolder(const std::string& /*path*/) {}

// Windows sends a thread no signal, not even for a write.
void blockSignals() {}
bool fileSizeIsLimited() { return false; }
void withoutWriteSignals(const std::function<void()>& work) { work(); }

FileStamp stampOf(const std::string& path) {
  // Opening a named pipe would connect to it.
  if (isSpecialFile(path) && !isFolder(path)) return {};
  return stampOf(openShared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
}

FileStamp stampOf(const Descriptor& file) {
  BY_HANDLE_FILE_INFORMATION info{};
  FILE_BASIC_INFO times{};
  if (!isRegularFile(file) || !::GetFileInformationByHandle(handleOf(file), &info)) return {};
  ::GetFileInformationByHandleEx(handleOf(file), FileBasicInfo, &times, sizeof times);
  const auto nanoseconds = [](LARGE_INTEGER time) {
    // Unsigned, since the product wraps around. Stamps are only compared.
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.QuadPart) * 100);
  };
  FileStamp id = identityOf(file);
  // Wine loses the volume of a file that was renamed through another handle.
  if (id.device == 0) {
    id.device = identityOf(openShared(folderOf(currentPathOf(file)), FILE_READ_ATTRIBUTES,
                                      OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS))
                    .device;
  }
  return {id.device, id.inode,
          static_cast<std::int64_t>(joined(info.nFileSizeHigh, info.nFileSizeLow)),
          nanoseconds(times.LastWriteTime), nanoseconds(times.ChangeTime)};
}

std::size_t FileInput::read(std::span<std::uint8_t> buffer) {
  OVERLAPPED position = positionAt(offset_);
  DWORD count = 0;
  if (!::ReadFile(handleOf(file_), buffer.data(), sizeForOneCall(buffer.size()), &count,
                  canSeek_ ? &position : nullptr)) {
    const DWORD error = ::GetLastError();
    if (error != ERROR_HANDLE_EOF && error != ERROR_BROKEN_PIPE)
      failWithLastError(name_, "read it");
  }
  offset_ += count;
  return count;
}

void FileOutput::write(Bytes bytes) {
  // A read through a duplicate moves the position that both share, so ask for the file's end.
  const bool appends = isRegularFile(file_);
  while (!bytes.empty()) {
    OVERLAPPED end = positionAt(UINT64_MAX);
    DWORD count = 0;
    if (!::WriteFile(handleOf(file_), bytes.data(), sizeForOneCall(bytes.size()), &count,
                     appends ? &end : nullptr)) {
      failWithLastError(name_, "write it");
    }
    bytes = bytes.subspan(count);
  }
}

void FileOutput::commit() {
  if (isRegularFile(file_) && !::FlushFileBuffers(handleOf(file_))) {
    failWithLastError(name_, "write it");
  }
}

}  // namespace replay::os
