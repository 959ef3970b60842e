#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "os/file_streams.h"
#include "os/paths.h"
#include "os/posix/files.h"
#include "os/posix/storage_calls.h"
#include "os/writer_watch.h"

namespace replay::os {
namespace {

Descriptor openWithFlags(const std::string& path, int flags, std::string_view action) {
  const int number = ::open(path.c_str(), flags | O_CLOEXEC);
  if (number < 0) failWithErrno(path, action);
  return Descriptor(number);
}

FileStamp stampFrom(const struct stat& status) {
  const auto nanoseconds = [](timespec time) {
    // Unsigned, since a file may claim any date and the product may wrap around.
    return static_cast<std::int64_t>(time.tv_sec * std::uint64_t{1'000'000'000} + time.tv_nsec);
  };
  return {status.st_dev, status.st_ino, status.st_size, nanoseconds(status.st_mtim),
          nanoseconds(status.st_ctim)};
}

}  // namespace

Descriptor::~Descriptor() {
  if (isOpen()) ::close(number_);
}

Descriptor openOrFail(const std::string& path, Access access, std::string_view action) {
  const int flags = access == Access::Read ? O_RDONLY : O_WRONLY;
  return openWithFlags(path, access == Access::EmptyAndWrite ? flags | O_TRUNC : flags, action);
}

Descriptor openNullDevice() { return openWithFlags(nullDevice, O_RDWR, "open it"); }

void requireWritable(const std::string& path) {
  if (::access(path.c_str(), W_OK) != 0) failWithErrno(path, "create it");
}

Descriptor duplicate(const Descriptor& file, const std::string& name) {
  const int number = ::fcntl(file.number(), F_DUPFD_CLOEXEC, 0);
  if (number < 0) failWithErrno(name, "open it");
  return Descriptor(number);
}

Descriptor duplicate(StandardStream stream) {
  return Descriptor(::fcntl(static_cast<int>(stream), F_DUPFD_CLOEXEC, 0));
}

Descriptor createScratch(std::string& path) {
  path = joinPath(temporaryFolder(), "replay-XXXXXX");
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file.isOpen()) failWithErrno(path, "create it");
  ::unlink(path.c_str());
  path = fmt::format("/proc/{}/fd/{}", ::getpid(), file.number());
  return file;
}

std::string linkTo(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.number());
}

std::string currentPathOf(const Descriptor& file) { return targetOfLink(linkTo(file)); }

void keepTrackOf(Descriptor& file, const std::string& path) {
  // Only a file that was opened by its name can be found again after a rename.
  Descriptor named(::open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
  if (!stampOf(named).isSameFileAs(stampOf(file))) return;
  announceWriter(named, true);
  withdrawWriter(file);
  file = std::move(named);
}

void syncFolder(const std::string& path) {
  // A user may be allowed to write into a folder, and yet not to open it.
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.isOpen()) FileOutput(std::move(folder), path).commit();
}

bool isAtStart(const Descriptor& file) { return ::lseek(file.number(), 0, SEEK_CUR) == 0; }

FileStamp stampOf(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? stampFrom(status) : FileStamp();
}

FileStamp stampOf(const Descriptor& file) {
  struct stat status {};
  return ::fstat(file.number(), &status) == 0 ? stampFrom(status) : FileStamp();
}

bool isRegularFile(const Descriptor& file) {
  struct stat status {};
  return ::fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode);
}

bool wasDeleted(const Descriptor& file) {
  struct stat status {};
  return ::fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0;
}

std::size_t FileInput::read(std::span<std::uint8_t> buffer) {
  const ssize_t count = uninterrupted([&] {
    return canSeek_
               ? ::pread(file_.number(), buffer.data(), buffer.size(), static_cast<off_t>(offset_))
               : ::read(file_.number(), buffer.data(), buffer.size());
  });
  if (count < 0) failWithErrno(name_, "read it");
  offset_ += count;
  return count;
}

void FileOutput::write(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] { return storage::write(file_.number(), bytes); });
    if (count < 0) failWithErrno(name_, "write it");
    bytes = bytes.subspan(count);
  }
}

void FileOutput::commit() {
  // EINVAL means that this kind of file, such as a pipe, cannot be synced.
  if (uninterrupted([&] { return storage::sync(file_.number()); }) != 0 && errno != EINVAL) {
    failWithErrno(name_, "write it");
  }
  // Some write errors are reported only by close(), on any descriptor of the file. Close a
  // duplicate, because a file that has no name yet would vanish with its last descriptor.
  if (storage::close(duplicate(file_, name_).release()) != 0) failWithErrno(name_, "write it");
}

}  // namespace replay::os
