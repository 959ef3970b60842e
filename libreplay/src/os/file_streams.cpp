#include "os/file_streams.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "os/storage_calls.h"

namespace replay::os {
namespace {

template <typename Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

Descriptor openOrFail(const std::string& path, int flags, std::string_view action) {
  const int number = ::open(path.c_str(), flags | O_CLOEXEC, defaultFileMode);
  if (number < 0) failWithErrno(path, action);
  return Descriptor(number);
}

Descriptor duplicate(const Descriptor& file, const std::string& name) {
  const int number = ::fcntl(file.number(), F_DUPFD_CLOEXEC, 0);
  if (number < 0) failWithErrno(name, "open it");
  return Descriptor(number);
}

std::string linkTo(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.number());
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
    return canSeek_ ? ::pread(file_.number(), buffer.data(), buffer.size(), offset_)
                    : ::read(file_.number(), buffer.data(), buffer.size());
  });
  if (count < 0) failWithErrno(name_, "read it");
  offset_ += count;
  return count;
}

std::optional<std::uint64_t> FileInput::size() {
  if (!canSeek_) return std::nullopt;
  return stampOf(file_).size;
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
