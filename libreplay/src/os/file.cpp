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

#include "os/paths.h"
#include "os/storage_calls.h"
#include "os/writer_watch.h"
#include "replay/error.h"

namespace replay::os {
namespace {

constexpr mode_t readableByAll = 0666;

std::string_view remedyFor(int error) {
  switch (error) {
    case EEXIST:
      return "choose another name, or pass --force to replace it";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "free some space, or write to another disk";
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

template <typename Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

Descriptor openOrFail(const std::string& path, int flags, std::string_view action) {
  const int number = ::open(path.c_str(), flags | O_CLOEXEC, readableByAll);
  if (number < 0) failWithErrno(path, action);
  return Descriptor(number);
}

Descriptor duplicate(int number) { return Descriptor(::fcntl(number, F_DUPFD_CLOEXEC, 0)); }

class FileInput final : public Input {
 public:
  FileInput(Descriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {
    struct stat status {};
    seekable_ = ::fstat(file_.number(), &status) == 0 && S_ISREG(status.st_mode) &&
                ::lseek(file_.number(), 0, SEEK_CUR) == 0;
  }

  [[nodiscard]] const std::string& name() const override { return name_; }

  std::size_t read(std::span<std::uint8_t> buffer) override {
    const ssize_t count = uninterrupted([&] {
      return seekable_ ? ::pread(file_.number(), buffer.data(), buffer.size(), offset_)
                       : ::read(file_.number(), buffer.data(), buffer.size());
    });
    if (count < 0) failWithErrno(name_, "read it");
    offset_ += count;
    return count;
  }

  std::optional<std::uint64_t> size() override {
    struct stat status {};
    if (!seekable_ || ::fstat(file_.number(), &status) != 0) return std::nullopt;
    return status.st_size;
  }

  void seek(std::uint64_t offset) override { offset_ = static_cast<off_t>(offset); }

 private:
  Descriptor file_;
  std::string name_;
  bool seekable_ = false;
  off_t offset_ = 0;
};

class FileOutput : public Output {
 public:
  FileOutput(Descriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const override { return name_; }

  void write(Bytes bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = uninterrupted([&] { return storage::write(file_.number(), bytes); });
      if (count < 0) failWithErrno(name_, "write it");
      bytes = bytes.subspan(count);
    }
  }

 protected:
  Descriptor file_;
  std::string name_;
};

/// The temporary file has no name until it is whole, so no signal or crash can leave it behind.
class AtomicOutput final : public FileOutput {
 public:
  AtomicOutput(const std::string& path, bool overwrite)
      : FileOutput(Descriptor(), path), target_(followLinks(path)), overwrite_(overwrite) {
    file_ = Descriptor(
        ::open(folderOf(target_).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, readableByAll));
    // Network and FAT file systems have only named files.
    if (file_.number() < 0 || !exists(handle())) {
      claimTemporaryName([&](const char* name) {
        file_ = Descriptor(::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, readableByAll));
        return file_.number();
      });
    }
    struct stat replaced {};
    if (::stat(target_.c_str(), &replaced) == 0) ::fchmod(file_.number(), replaced.st_mode & 0777);
  }

  ~AtomicOutput() override {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }

  void commit() override {
    const auto link = [&](const char* name) { return storage::link(handle().c_str(), name); };
    if (exists(target_)) {
      errno = EEXIST;
      if (!overwrite_) failWithErrno(name_, "create it");
      // Without this, a power cut could leave neither the old file nor the new one.
      if (storage::sync(file_.number()) != 0) failWithErrno(name_, "write it");
    } else if (temporary_.empty()) {
      if (link(target_.c_str()) != 0) failWithErrno(name_, "create it");
      return;
    }
    if (temporary_.empty()) claimTemporaryName(link);
    if (storage::rename(temporary_.c_str(), target_.c_str()) != 0)
      failWithErrno(name_, "create it");
    temporary_.clear();
  }

 private:
  [[nodiscard]] std::string handle() const {
    return fmt::format("/proc/self/fd/{}", file_.number());
  }

  template <typename Create>
  void claimTemporaryName(Create create) {
    for (int attempt = 0; temporary_.empty(); ++attempt) {
      std::string name =
          joinPath(folderOf(target_), fmt::format(".replay-{}-{}.tmp", ::getpid(), attempt));
      if (create(name.c_str()) >= 0) {
        temporary_ = std::move(name);
      } else if (errno != EEXIST) {
        failWithErrno(name_, "create it");
      }
    }
  }

  std::string target_;
  std::string temporary_;
  bool overwrite_;
};

}  // namespace

void failWithErrno(const std::string& name, std::string_view action) {
  const int error = errno;
  throw Error(ErrorCode::Io, fmt::format("{}: cannot {}: {}; {}", name, action,
                                         std::generic_category().message(error), remedyFor(error)));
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
  return std::make_unique<FileInput>(openOrFail(path, O_RDONLY, "open it"), path);
}

std::unique_ptr<Input> standardInput() {
  return std::make_unique<FileInput>(duplicate(STDIN_FILENO), "standard input");
}

std::string readFile(const std::string& path) {
  const auto input = openInput(path);
  std::string text;
  Buffer piece(std::size_t{1} << 16);
  while (const std::size_t count = input->read(piece)) text += asText(Bytes(piece).first(count));
  return text;
}

std::unique_ptr<Output> createAtomically(const std::string& path, bool overwrite) {
  // A device or a pipe is written to, since a rename would replace it.
  if (exists(path) && !(overwrite && isRegularFile(path))) return createInPlace(path, overwrite);
  return std::make_unique<AtomicOutput>(path, overwrite);
}

std::unique_ptr<Output> createInPlace(const std::string& path, bool overwrite) {
  if (struct stat old{}; overwrite && ::stat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode)) {
    refuseIfBeingWritten(path);
    // Its other names, such as a backup's, keep what it holds.
    if (old.st_nlink > 1) removeFile(followLinks(path));
  }
  const int onExisting = overwrite || !isRegularFile(path) ? O_TRUNC : O_EXCL;
  Descriptor file = openOrFail(path, O_WRONLY | O_CREAT | onExisting, "create it");
  announceWriter(file);
  return std::make_unique<FileOutput>(std::move(file), path);
}

std::unique_ptr<Output> standardOutput() {
  return std::make_unique<FileOutput>(duplicate(STDOUT_FILENO), "standard output");
}

ScratchFile::ScratchFile(const std::string& name) {
  std::string path = joinPath(temporaryFolder(), "replay-XXXXXX");
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file.number() < 0) failWithErrno(path, "create it");
  ::unlink(path.c_str());
  input = std::make_unique<FileInput>(duplicate(file.number()), name);
  output = std::make_unique<FileOutput>(std::move(file), name);
}

void copyBytes(Input& input, Output& output) {
  Buffer piece(std::size_t{1} << 16);
  while (const std::size_t count = input.read(piece)) output.write(Bytes(piece).first(count));
}

}  // namespace replay::os
