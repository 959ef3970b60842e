#include "os/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "core/remedies.h"
#include "os/file_streams.h"
#include "os/paths.h"

namespace replay::os {
namespace {

constexpr std::string_view remedyForLackOfSpace = "free some space, or write to another disk";

std::string remedyFor(int error) {
  switch (error) {
    case EEXIST:
      return fmt::format("choose another name, or {} to replace it", remedy::overwrite);
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return std::string(remedyForLackOfSpace);
    case EACCES:
    case EPERM:
    case EROFS:
      return "check the permissions";
    case EISDIR:
      return "name a file";
    case ENOENT:
    case ENOTDIR:
      return "check the path";
    default:
      return "check the device and try again";
  }
}

Descriptor duplicateStandardStream(int number) {
  return Descriptor(::fcntl(number, F_DUPFD_CLOEXEC, 0));
}

std::unique_ptr<Input> inputOf(Descriptor file, const std::string& name) {
  const bool canSeek = isRegularFile(file) && ::lseek(file.number(), 0, SEEK_CUR) == 0;
  return std::make_unique<FileInput>(std::move(file), name, canSeek);
}

FileStamp stampFrom(const struct stat& status) {
  const auto nanoseconds = [](timespec time) {
    // Unsigned, since a file may claim any date and the product may wrap around.
    return static_cast<std::int64_t>(time.tv_sec * std::uint64_t{1'000'000'000} + time.tv_nsec);
  };
  return {status.st_dev, status.st_ino, status.st_size, nanoseconds(status.st_mtim),
          nanoseconds(status.st_ctim)};
}

Descriptor createNameless() {
  std::string path = joinPath(temporaryFolder(), "replay-XXXXXX");
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file.number() < 0) failWithErrno(path, "create it");
  ::unlink(path.c_str());
  return file;
}

/// Nothing in a scratch file has to reach the disk.
class ScratchOutput final : public FileOutput {
 public:
  using FileOutput::FileOutput;
  void commit() override {}
};

}  // namespace

void failWithErrno(const std::string& name, std::string_view action) {
  const int error = errno;
  throw Error(ErrorCode::Io, fmt::format("{}: cannot {}: {}; {}", name, action,
                                         std::generic_category().message(error), remedyFor(error)));
}

bool isLackOfSpace(const Error& error) {
  return std::string_view(error.what()).ends_with(remedyForLackOfSpace);
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor openFolder(const std::string& path) {
  return openOrFail(path, O_RDONLY | O_DIRECTORY, "open it");
}

std::unique_ptr<Input> openInput(const std::string& path) {
  return inputOf(openOrFail(path, O_RDONLY, "open it"), path);
}

std::unique_ptr<Input> standardInput() {
  return inputOf(duplicateStandardStream(STDIN_FILENO), "standard input");
}

std::string readFile(const std::string& path) {
  const auto input = openInput(path);
  std::string text;
  Buffer piece(std::size_t{1} << 16);
  while (const std::size_t count = input->read(piece)) text += asText(Bytes(piece).first(count));
  return text;
}

FileStamp stampOf(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? stampFrom(status) : FileStamp();
}

FileStamp stampOf(const Descriptor& file) {
  struct stat status {};
  return ::fstat(file.number(), &status) == 0 ? stampFrom(status) : FileStamp();
}

std::unique_ptr<Output> standardOutput() {
  return std::make_unique<FileOutput>(duplicateStandardStream(STDOUT_FILENO), "standard output");
}

ScratchFile::ScratchFile(const std::string& name) {
  Descriptor file = createNameless();
  input = inputOf(duplicate(file, name), name);
  output = std::make_unique<ScratchOutput>(std::move(file), name);
}

SharedFile::SharedFile()
    : file_(createNameless()), path_(fmt::format("/proc/{}/fd/{}", ::getpid(), file_.number())) {}

std::unique_ptr<Output> SharedFile::write(const std::string& path) {
  return std::make_unique<ScratchOutput>(openOrFail(path, O_WRONLY | O_TRUNC, "write it"),
                                         "a temporary file");
}

std::unique_ptr<Input> SharedFile::read(const std::string& path, const std::string& name) {
  return inputOf(openOrFail(path, O_RDONLY, "open it"), name);
}

void copyBytes(Input& input, Output& output) {
  Buffer piece(std::size_t{1} << 16);
  while (const std::size_t count = input.read(piece)) output.write(Bytes(piece).first(count));
}

}  // namespace replay::os
